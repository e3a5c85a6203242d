-- Uses: stored.current_records, stored.ingest_log
CREATE OR REPLACE VIEW ingest_log AS
WITH latest AS (
    FROM stored.ingest_log
    QUALIFY load_time = max(load_time) OVER (PARTITION BY path)
        -- A newer reader's load of a file stands for the older one's, even if the file has moved.
        AND (key IS NULL OR load_time >= max(load_time) FILTER (kind IS NOT NULL) OVER (PARTITION BY key))
),
in_force AS (
    SELECT origin, count(*) AS n_in_force FROM stored.current_records WHERE kind <> 'text' GROUP BY origin
)
SELECT
    path,
    member,
    kind,
    status,
    reason,
    n_records,
    n_deletions,
    CASE WHEN origin IS NOT NULL THEN n_records - n_deletions - coalesce(n_in_force, 0)
    END AS n_superseded,
    replaced,
    n_files
FROM latest LEFT JOIN in_force USING (origin);

COMMENT ON VIEW ingest_log IS
    'What the latest load of each file did: a row per file or member, and one per record that failed.';
COMMENT ON COLUMN ingest_log.n_superseded IS 'Its articles and citations that another record has replaced or deleted.';
