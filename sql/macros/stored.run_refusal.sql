-- Uses: meta.parts, meta.runs, stored.refusal
CREATE OR REPLACE MACRO stored.run_refusal(run_name, stored_table, contents, how_to_make) AS TABLE
WITH valid_runs AS NOT MATERIALIZED (
    SELECT 'run' AS what, substr(owner, 5) AS label, label AS shown FROM meta.parts WHERE table_name = stored_table
),
unknown_runs AS (
    SELECT 'run' AS what, wanted, how_to_make AS remedy, concat(
        format('No run named ''{}'' has {}', wanted, contents),
        CASE WHEN status = 'done' THEN ': its model is ' || model ELSE ': its status is ' || status END,
        '.'
    ) AS complaint
    FROM (SELECT run_name::VARCHAR AS wanted)
    LEFT JOIN valid_runs ON label = wanted  -- DuckDB 1.4 has no anti join for arguments that are columns.
    LEFT JOIN meta.runs ON runs.run = wanted
    WHERE wanted IS NOT NULL AND label IS NULL
)
FROM stored.refusal('unknown_runs', 'valid_runs');

COMMENT ON MACRO TABLE stored.run_refusal IS
    'Raises an error unless a run has rows in a stored table, which contents describes. Never returns a row.';
