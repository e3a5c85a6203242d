CREATE OR REPLACE MACRO stored.refusal(unknown, valid) AS TABLE
-- Both arguments name relations, which are joined on `what`, the kind of value, such as 'run' or 'trait'.
--   unknown: what, wanted (the value given), complaint (the message), remedy (added if there is nothing to suggest)
--   valid:   what, label (compared with wanted), shown (how it is suggested)
-- valid is read only if something is unknown, so long as it has no GROUP BY of its own.
WITH scored AS (
    SELECT complaint, remedy, shown, max(
        jaro_winkler_similarity(lower(label), lower(wanted)) + contains(lower(label), lower(wanted))::INTEGER / 10
    ) AS closeness
    FROM query_table(unknown) LEFT JOIN query_table(valid) USING (what)
    GROUP BY complaint, remedy, shown
),
worded AS (
    SELECT CASE
        WHEN count(shown) = 0 THEN complaint || ' ' || remedy
        ELSE format('{} Nearest: {}.', complaint, array_to_string(arg_min(shown, (-closeness, shown), 5), '; '))
    END AS message
    FROM scored
    GROUP BY complaint, remedy
)
-- Callers UNION ALL this with their rows, and derive every column from `refusal`, so that the optimiser cannot remove
-- the check. The WHERE keeps it under count(*); constant nulls would let an outer filter prune the whole branch.
FROM (SELECT CASE WHEN message IS NULL THEN '' ELSE error(message) END AS refusal FROM worded) WHERE refusal <> '';

COMMENT ON MACRO TABLE stored.refusal IS
    'If the relation unknown has a row, raises an error that suggests the nearest valid values. Never returns a row.';
