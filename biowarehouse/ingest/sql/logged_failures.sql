-- One row per distinct failure in the files that ingest will skip, so that it can report them again.
SELECT DISTINCT ON (key, member, reason) *
FROM current_log
WHERE status = 'failed'
ORDER BY key, member, reason, path;
