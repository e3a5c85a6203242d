CREATE OR REPLACE MACRO stored.doc_ids_in(view_name) AS (
    SELECT CASE WHEN view_name IS NOT NULL THEN coalesce(list(corpus.doc_id::VARCHAR), []) END
    -- COLUMNS, so that the error for a relation without doc_id names that column. shape.records has no rows.
    FROM (SELECT COLUMNS(['doc_id']) FROM query_table(coalesce(view_name, 'shape.records'))) AS corpus
);

COMMENT ON MACRO stored.doc_ids_in IS 'The doc_ids of a corpus as a list, or null if none is named.';
