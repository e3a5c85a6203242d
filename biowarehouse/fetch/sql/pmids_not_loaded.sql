-- One row per row of the registered table pmids that has no PubMed record in the warehouse, in its order.
SELECT pmid
FROM pmids
WHERE 'pubmed:' || pmid NOT IN (SELECT doc_id FROM documents)
ORDER BY place;
