-- One row per reason why rows of the view have no species, with their count. The reason is null for those that do.
SELECT
    CASE
        WHEN tax_id IS NOT NULL THEN NULL
        WHEN status = 'no taxon' THEN 'without a tax_id'
        WHEN status = 'no taxonomy' THEN 'with a name for a tax_id, and no taxonomy to look it up in'
        WHEN status = 'id' THEN 'whose taxon is unmatched'
        ELSE 'whose taxon is ' || status
    END AS reason,
    count(*)
FROM temp.view_rows
SEMI JOIN temp.numbered_documents USING (doc_id)
GROUP BY ALL;
