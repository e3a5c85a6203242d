CREATE OR REPLACE MACRO stored.refusal(unknown, valid) AS TABLE
-- unknown has (what, wanted, complaint, remedy), and valid (what, label, shown). The remedy is for when none is valid.
-- valid is read only if something is unknown, so long as it has no grouping of its own.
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
-- Callers add this to their rows with every column made from refusal. The planner can then drop it neither for a
-- count, since it is filtered on, nor for an outer condition, which a constant null would be seen to fail.
FROM (SELECT CASE WHEN message IS NULL THEN '' ELSE error(message) END AS refusal FROM worded) WHERE refusal <> '';

COMMENT ON MACRO TABLE stored.refusal IS
    'No row, but an error that names the nearest valid values, if a relation of unknown values has any row.';
