-- One row per species and document to read for it. A species with texts from any of $sources gets only those.
SELECT DISTINCT tax_id, document, doc_id, source
FROM temp.view_rows
JOIN temp.numbered_documents USING (doc_id)
WHERE tax_id IS NOT NULL
QUALIFY list_contains($sources, source) OR NOT bool_or(list_contains($sources, source)) OVER (PARTITION BY tax_id);
