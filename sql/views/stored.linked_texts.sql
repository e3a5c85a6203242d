-- Uses: stored.current_records, stored.papers
CREATE OR REPLACE VIEW stored.linked_texts AS
SELECT papers.*, records.* EXCLUDE (doc_id, pmid, pmcid, doi, retracted)
FROM stored.papers LEFT JOIN (
    -- These joins change no row. They tell the planner that texts are few, so that it does not hash all of PubMed.
    FROM stored.current_records SEMI JOIN stored.papers ON record = text_record WHERE kind = 'full_text'
) AS records ON record = text_record;

COMMENT ON VIEW stored.linked_texts IS
    'One row per row of papers, with its full text''s metadata. As a CTE of articles, every column would be read.';
