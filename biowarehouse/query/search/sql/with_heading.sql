-- One row per article that has the MeSH heading $heading itself.
WITH chosen AS MATERIALIZED (SELECT coalesce(ui, name) AS ui FROM mesh_lookup([$heading]))
SELECT coalesce(papers.doc_id, 'pubmed:' || indexed_terms.pmid) AS doc_id
FROM stored.indexed_terms
SEMI JOIN chosen USING (ui)
ANTI JOIN stored.superseded USING (record)
LEFT JOIN stored.papers ON citation_record = record
WHERE major OR NOT $major_only;
