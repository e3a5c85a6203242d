-- Uses: stored.current_records, stored.papers
CREATE OR REPLACE VIEW stored.indexing AS
SELECT coalesce(papers.doc_id, c.doc_id) AS doc_id, headings
FROM stored.current_records AS c LEFT JOIN stored.papers ON citation_record = record
WHERE kind = 'citation';

COMMENT ON VIEW stored.indexing IS 'One row per article with a PubMed record: what NLM indexed it under.';
