-- One row per log row of each file's latest load, if the current readers made all of it and it can be skipped.
WITH latest AS (
    FROM stored.ingest_log QUALIFY load_time = max(load_time) OVER (PARTITION BY path)
),
newest AS (
    SELECT kind, max(version) AS version FROM stored.reader_changes GROUP BY kind
)
SELECT path, member, kind, status, reason, key
FROM latest LEFT JOIN newest USING (kind)
WHERE key IS NOT NULL
QUALIFY bool_and(coalesce(reader_version, 1) >= if(kind IS NULL, $any_reader, coalesce(version, 1)))
    OVER (PARTITION BY path);
