-- Uses: meta.parts, stored.current_records, stored.papers
CREATE OR REPLACE VIEW stored.search_scope AS
SELECT
    record,
    doc_id,
    kind,
    n_words,
    CASE kind
        WHEN 'full_text' THEN record IN (
            SELECT text_record FROM stored.papers WHERE doc_id NOT LIKE 'pubmed:%' AND NOT retracted
        )
        WHEN 'citation' THEN NOT retracted AND (record IN (
            SELECT citation_record FROM stored.papers WHERE doc_id NOT LIKE 'pubmed:%' OR retracted
        )) IS NOT TRUE
        -- A user's documents belong to a table of their collection's name.
        ELSE lower('table:' || source) IN (SELECT lower(owner) FROM meta.parts WHERE table_name = 'records')
    END IS TRUE AS is_searched
FROM stored.current_records;

COMMENT ON VIEW stored.search_scope IS
    'One row per document. Searched by default are all_corpus, each paper in its fullest text, and users'' documents.';
