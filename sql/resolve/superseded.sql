-- Which records are out of date. Only their content decides, never the order in which files arrived.
WITH contested AS (
    SELECT record, doc_id, kind, version, sequence, revised, has_full_text, retracted, n_words, origin, position
    FROM stored.records
    WHERE doc_id IN (SELECT doc_id FROM stored.records GROUP BY doc_id HAVING count(*) > 1)
),
deletions AS (
    -- A deletion from a file without a number has no place in the sequence, so it is final.
    SELECT doc_id, max(if(sequence = 0, 2147483647, sequence)) AS deleted_until
    FROM contested
    WHERE kind = 'deletion'
    GROUP BY doc_id
),
finalists AS (
    -- The best of NLM's numbered files, and the best of all other files.
    SELECT contested.*
    FROM contested LEFT JOIN deletions USING (doc_id)
    WHERE kind <> 'deletion' AND sequence > coalesce(deleted_until, -1)
    QUALIFY row_number() OVER (
        PARTITION BY doc_id, sequence = 0
        ORDER BY
            has_full_text DESC, version DESC, sequence DESC, if(sequence = 0, revised, '') DESC,
            if(kind = 'full_text', (retracted, n_words), NULL) DESC, origin DESC, position DESC, record
    ) = 1
),
winners AS (
    SELECT arg_max(record, (version, coalesce(revised, ''), sequence)) AS record FROM finalists GROUP BY doc_id
)
SELECT record FROM contested ANTI JOIN winners USING (record) WHERE kind <> 'deletion' ORDER BY record
