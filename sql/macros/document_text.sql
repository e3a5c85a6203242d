-- Usage: document_text(document)
-- Uses: documents, passages, stored.records, stored.refusal
CREATE OR REPLACE MACRO document_text(document) AS (
    WITH given AS (SELECT document::VARCHAR AS wanted),
    joined AS MATERIALIZED (
        SELECT string_agg(repeat(chr(10), start_char - previous_end) || text, '' ORDER BY passage) AS whole
        FROM (
            SELECT passage, start_char, text,
                lag(start_char + length(text), 1, 0) OVER (ORDER BY passage) AS previous_end
            FROM passages JOIN given ON doc_id = wanted
        )
    ),
    -- A document may have no passage, so only then is it looked for.
    unknown_documents AS (
        SELECT 'document' AS what, wanted, format('Unknown doc_id ''{}''.', wanted) AS complaint,
            'No document is loaded.' AS remedy
        FROM (SELECT wanted FROM given, joined WHERE whole IS NULL AND wanted IS NOT NULL)
        LEFT JOIN documents ON doc_id = wanted
        WHERE doc_id IS NULL
    ),
    valid_documents AS (
        SELECT 'document' AS what, unnest([doc_id, substr(doc_id, length(source) + 2)]) AS label, doc_id AS shown
        FROM stored.records
        WHERE kind <> 'deletion'
    )
    SELECT whole
    FROM joined, (SELECT count(*) AS n_refusals FROM stored.refusal('unknown_documents', 'valid_documents'))
    WHERE n_refusals = 0
);

COMMENT ON MACRO document_text IS 'A document''s whole text, to which every offset refers.';
