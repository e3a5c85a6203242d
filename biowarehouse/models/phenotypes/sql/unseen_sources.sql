-- One row per source of the view that is not among $sources: its texts left out, and the species scored from it.
WITH unseen AS (
    SELECT tax_id, source, (tax_id, doc_id) IN (SELECT (tax_id, doc_id) FROM temp.species_documents) AS is_read
    FROM temp.view_rows
    JOIN temp.numbered_documents USING (doc_id)
    WHERE tax_id IS NOT NULL AND NOT list_contains($sources, source)
)
SELECT source, count(*) FILTER (NOT is_read), count(DISTINCT tax_id) FILTER (is_read)
FROM unseen
GROUP BY source
ORDER BY source;
