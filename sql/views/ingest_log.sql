-- What the latest load of each file did: a row per file or member, and one per record that failed.
CREATE OR REPLACE VIEW ingest_log AS
SELECT path, member, kind, status, reason, n_records
FROM stored.ingest_log
QUALIFY load_time = max(load_time) OVER (PARTITION BY path);
