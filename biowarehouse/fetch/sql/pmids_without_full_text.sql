-- One row per PMID of $pmids whose paper has no full text in the warehouse.
WITH with_full_text AS (
    SELECT pmid FROM articles WHERE has_full_text
)
SELECT pmid
FROM unnest($pmids::BIGINT[]) AS listed (pmid) ANTI JOIN with_full_text USING (pmid)
ORDER BY pmid;
