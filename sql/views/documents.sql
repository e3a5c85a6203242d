-- Uses: stored.current_records
CREATE OR REPLACE VIEW documents AS
SELECT doc_id, source, title, n_words FROM stored.current_records;

COMMENT ON VIEW documents IS
    'One row per text. A paper with both a PubMed record and full text is two documents, and one article.';
