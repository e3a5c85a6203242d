-- Uses: stored.ingest_log, stored.outdated_readings, stored.outdated_records, stored.reader_changes, stored.shell_word
CREATE OR REPLACE VIEW outdated_files AS
WITH origins AS (
    -- By the records in force, so that a file leaves the list whichever file brings its records again.
    SELECT kind, min(reader_version) AS reader_version, origin,
        regexp_extract(origin, '^\(.(.*?)., .(.*)., .\w+.\)$', ['filename', 'member']) AS named
    FROM stored.outdated_records
    GROUP BY kind, origin
),
logged AS (
    SELECT path, member, kind, origin, load_time, coalesce(reader_version, 1) AS reader_version,
        regexp_replace(parse_filename(coalesce(member, path)), '(?i)\.(gz|xz|bz2)$', '') AS filename
    FROM stored.ingest_log
    WHERE status = 'loaded' AND kind IN ('jats', 'pubmed')
),
literature AS (
    -- Version 1 logged no origin, so its files are found by name.
    SELECT coalesce(path, named.filename) AS path, member, o.kind, o.reader_version
    FROM origins AS o
    LEFT JOIN logged AS l
        ON (l.kind, l.reader_version) = (o.kind, o.reader_version)
        AND CASE WHEN l.reader_version > 1 THEN l.origin ELSE l.filename || '/' || coalesce(l.member, '') END
            = CASE WHEN o.reader_version > 1 THEN o.origin ELSE named.filename || '/' || named.member END
    QUALIFY load_time IS NOT DISTINCT FROM max(load_time) OVER (PARTITION BY o.origin, path)
),
files AS (
    SELECT *, regexp_extract(path, '/\.work/downloads/([^/]+)/', 1) AS fetched_as
    FROM (SELECT DISTINCT * FROM literature UNION ALL BY NAME FROM stored.outdated_readings)
),
gains AS (
    SELECT kind, reader_version, string_agg(gain, ', ' ORDER BY version) AS gain
    FROM (SELECT DISTINCT kind, reader_version FROM files) JOIN stored.reader_changes USING (kind)
    WHERE version > reader_version
    GROUP BY kind, reader_version
)
SELECT
    path,
    member,
    kind,
    substr(owner, strpos(owner, ':') + 1) AS name,
    reader_version,
    gain,
    CASE
        WHEN fetched_as = 'obo-go' THEN 'biowarehouse fetch go'
        WHEN fetched_as <> '' THEN 'biowarehouse fetch ' || regexp_replace(fetched_as, '^obo-', 'obo --ontology ')
        ELSE concat_ws(
            ' ',
            'biowarehouse ingest',
            coalesce(stored.shell_word(path), 'FILE'),
            CASE
                WHEN kind IN ('table', 'documents', 'predictions') THEN '--as ' || kind
                WHEN kind IN ('labels', 'species-texts') AND member IS NULL THEN '--as ' || kind
            END,
            '--name ' || stored.shell_word(given_name),
            options
        )
    END AS command
FROM files JOIN gains USING (kind, reader_version);

COMMENT ON VIEW outdated_files IS
    'One row per file, and name that holds it, from which a newer reader would get more than is stored.';
COMMENT ON COLUMN outdated_files.name IS 'The table, set or run that holds its rows, if any.';
COMMENT ON COLUMN outdated_files.reader_version IS 'Version of the reader that read it.';
COMMENT ON COLUMN outdated_files.gain IS 'What today''s reader would add or mend.';
COMMENT ON COLUMN outdated_files.command IS
    'What reads it again. A fetch, or a load by 0.2.0, also needs the options that it had.';
