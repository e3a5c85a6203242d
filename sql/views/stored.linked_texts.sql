-- One row per row of papers, with its full text's metadata. As a CTE of articles, every column would be read.
CREATE OR REPLACE VIEW stored.linked_texts AS
SELECT papers.*, records.* EXCLUDE (doc_id, pmid, pmcid, doi, retracted)
FROM stored.papers LEFT JOIN (FROM stored.records WHERE kind = 'full_text') AS records ON record = text_record;
