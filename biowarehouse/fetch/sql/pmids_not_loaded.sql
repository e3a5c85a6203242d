-- One row per row of the registered table pmids whose PubMed record is missing or from an older reader, in its order.
SELECT pmid
FROM pmids
WHERE 'pubmed:' || pmid NOT IN (SELECT doc_id FROM documents)
    OR 'pubmed:' || pmid IN (SELECT doc_id FROM stored.outdated_records)
ORDER BY place;
