-- One row per file or folder of species texts that the first version of their reader loaded, with a final slash.
SELECT DISTINCT concat_ws('/', path, member) || '/'
FROM stored.ingest_log
WHERE kind = 'species-texts' AND status = 'loaded' AND reader_version IS NULL
