-- One row per ingested file that gave, or may have given, a record that is now lost or incomplete.
-- A record's origin has the name of its file or archive member, but not the path, so names are matched.
WITH logged AS (
    SELECT path, kind, key, n_records,
        regexp_replace(coalesce(member, parse_filename(path)), '\.(gz|xz|bz2)$', '') AS name
    FROM whole_ingest_log
    WHERE status = 'loaded' AND kind IN ('jats', 'pubmed')
    QUALIFY load_time = max(load_time) OVER (PARTITION BY path)
),
origins AS (
    SELECT
        regexp_extract(origin, '^\(''(.*?)'', ''(.*?)'', ', ['file', 'member']) AS place,
        record IN (SELECT record FROM incomplete_records) AS is_incomplete
    FROM whole_records
),
stored_names AS (
    SELECT
        regexp_replace(coalesce(nullif(place.member, ''), place.file), '\.(gz|xz|bz2)$', '') AS name,
        count(*) AS n_stored,
        bool_or(is_incomplete) AS has_incomplete
    FROM origins
    GROUP BY name
),
origins_known AS (
    -- Otherwise a file is suspect as soon as fewer of its records are stored than it gave.
    SELECT NOT $records_are_lost AND count(*) = 0 AS all_known
    FROM stored_names ANTI JOIN logged USING (name)
    WHERE has_incomplete
),
suspects AS (
    SELECT name
    FROM logged LEFT JOIN stored_names USING (name), origins_known
    GROUP BY name, n_stored, has_incomplete, all_known
    HAVING has_incomplete OR (NOT all_known AND sum(n_records) > coalesce(n_stored, 0))
)
-- With any copies of those files, for as long as one of them counts as loaded, ingest skips them all.
SELECT path, min(kind) FROM whole_ingest_log
WHERE key IN (SELECT key FROM logged SEMI JOIN suspects USING (name))
GROUP BY path
UNION ALL
SELECT DISTINCT path, kind FROM whole_ingest_log WHERE kind = 'pmc-ids' AND status = 'loaded' AND $links_are_lost
ORDER BY path
