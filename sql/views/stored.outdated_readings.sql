-- Uses: meta.parts, stored.ingest_log, stored.reader_changes, stored.readings
CREATE OR REPLACE VIEW stored.outdated_readings AS
WITH held AS (
    SELECT owner, source, list(table_name) AS tables
    FROM meta.parts
    WHERE table_name <> 'releases' AND (source IS NOT NULL OR owner NOT LIKE 'run:%') AND owner IS NOT NULL
    GROUP BY owner, source
),
-- Version 1 of each reader recorded no reading. Its kind shows in what it wrote, and its file in the log.
unrecorded AS (
    SELECT owner, source, CASE split_part(owner, ':', 1)
        WHEN 'corpus' THEN ['craft']
        WHEN 'labels' THEN ['labels']
        WHEN 'ontology' THEN ['obo']
        WHEN 'texts' THEN ['species-texts']
        WHEN 'run' THEN CASE
            WHEN list_contains(tables, 'embeddings') THEN ['vectors']
            WHEN list_contains(tables, 'mentions') THEN ['predictions']
        END
        WHEN 'table' THEN CASE
            WHEN list_contains(tables, 'annotated_documents') THEN ['brat', 'bioc', 'pubtator']
            WHEN list_contains(tables, 'records') THEN ['documents']
            ELSE ['table']
        END
    END AS kinds
    FROM held
    WHERE NOT list_contains(tables, 'readings') AND kinds IS NOT NULL
),
logged AS (
    SELECT path, member, kind, load_time, concat_ws('/', path, member) AS place
    FROM stored.ingest_log
    WHERE status = 'loaded' AND reader_version IS NULL AND kind NOT IN ('jats', 'pubmed')
),
traced AS (
    SELECT owner, coalesce(path, source) AS path, member, coalesce(kind, kinds[1]) AS kind,
        substr(owner, strpos(owner, ':') + 1) AS name
    FROM unrecorded LEFT JOIN logged ON list_contains(kinds, kind) AND coalesce(starts_with(source, place), true)
    QUALIFY row_number() OVER (
        PARTITION BY owner, source ORDER BY source = place DESC, contains(place, name) DESC, load_time DESC
    ) = 1
),
every_reading AS (
    SELECT owner, path, member, kind, reader_version, given_name, options FROM stored.readings
    UNION ALL
    SELECT owner, path, member, kind, 1, CASE
        WHEN kind = 'craft' THEN NULL
        -- An archive or a table may hold several sources, which a name would merge.
        WHEN kind = 'species-texts' THEN CASE
            WHEN NOT contains(lower(path), lower(name))
                AND NOT regexp_matches(path, '(?i)\.(t?gz|xz|bz2|tar|zip|[ct]sv|xlsx|parquet|jsonl)$') THEN name
        END
        WHEN NOT starts_with(parse_filename(coalesce(member, path)), name || '.') THEN name
    END, NULL
    FROM traced
)
FROM every_reading
SEMI JOIN stored.reader_changes AS changes ON changes.kind = every_reading.kind AND version > reader_version;

COMMENT ON VIEW stored.outdated_readings IS
    'One row per file that a table, set or imported run holds, and that an older reader read.';
