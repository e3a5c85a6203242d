-- One row per record that is out of date. Only the records' content decides, never the order in which files arrived.
WITH files AS (
    SELECT sequence // 100000 AS year, sequence % 100000 AS number, bool_or(kind = 'deletion') AS is_update
    FROM stored.records
    WHERE sequence > 0
    GROUP BY sequence
),
baseline AS MATERIALIZED (
    -- A baseline replaces all earlier years, once it is whole. No file says that it is a baseline's last, but only
    -- updates have deletions: so it is whole when a year's files run without a gap from the first to an update.
    SELECT coalesce(max(year), 0) * 100000 AS replaced_until
    FROM (
        SELECT year
        FROM (FROM files QUALIFY number = row_number() OVER (PARTITION BY year ORDER BY number))
        GROUP BY year
        HAVING min(number) FILTER (is_update) > 1
    )
),
affected_documents AS (
    SELECT doc_id FROM stored.records WHERE getvariable('from_scratch') GROUP BY doc_id HAVING count(*) > 1
    UNION ALL SELECT doc_id FROM new_records WHERE NOT getvariable('from_scratch')
    UNION ALL SELECT doc_id FROM stored.current_records JOIN baseline ON sequence <= replaced_until WHERE sequence > 0
),
candidates AS MATERIALIZED (
    SELECT
        record, doc_id, kind, version, sequence, revised, has_full_text, retracted, n_words, origin, position,
        coalesce(reader_version, 1) AS reader_version
    FROM stored.records SEMI JOIN affected_documents USING (doc_id)
),
deletions AS (
    -- A deletion from a file without a number has no place in the sequence, so it is final.
    SELECT doc_id, max(if(sequence = 0, 2147483647, sequence)) AS deleted_until
    FROM candidates
    WHERE kind = 'deletion'
    GROUP BY doc_id
),
newest_readings AS (
    -- Of two readings of one file, only the newer competes, even if it is shorter. An origin ends in the file's digest.
    FROM candidates
    QUALIFY reader_version = max(reader_version) OVER (PARTITION BY doc_id, sequence, right(origin, 34))
),
best_by_origin AS (
    -- The best of NLM's numbered files, and the best of all other files.
    SELECT newest_readings.*
    FROM newest_readings LEFT JOIN deletions USING (doc_id), baseline
    WHERE kind <> 'deletion' AND sequence > coalesce(deleted_until, -1) AND sequence NOT BETWEEN 1 AND replaced_until
    QUALIFY row_number() OVER (
        PARTITION BY doc_id, sequence = 0
        ORDER BY
            has_full_text DESC, version DESC, sequence DESC, if(sequence = 0, revised, '') DESC,
            if(kind = 'full_text', (retracted, n_words), NULL) DESC, reader_version DESC,
            origin DESC, position DESC, record
    ) = 1
),
in_force AS (
    SELECT arg_max(record, (version, coalesce(revised, ''), reader_version, sequence)) AS record
    FROM best_by_origin
    GROUP BY doc_id
)
SELECT record FROM candidates ANTI JOIN in_force USING (record) WHERE kind <> 'deletion'
UNION ALL FROM stored.superseded ANTI JOIN candidates USING (record)
ORDER BY record
