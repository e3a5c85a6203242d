-- One row per document that describes a paper but is not its fullest text.
CREATE OR REPLACE VIEW stored.lesser_copies AS
SELECT 'pubmed:' || pmid AS doc_id FROM stored.papers WHERE citation_record IS NOT NULL AND doc_id NOT LIKE 'pubmed:%'
UNION ALL
SELECT doc_id FROM stored.current_records ANTI JOIN stored.papers USING (doc_id) WHERE kind = 'full_text';
