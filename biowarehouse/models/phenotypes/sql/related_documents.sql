-- One row per species and document of a query that is from one of some sources, and lies within one of some taxa.
SELECT DISTINCT tax_id, doc_id, digest
FROM ({rows})
JOIN stored.current_records USING (doc_id)
JOIN lineage USING (tax_id)
WHERE source IN (SELECT unnest([{sources}]::VARCHAR[]))
    AND coalesce("order", family, genus) IN (SELECT unnest([{taxa}]::VARCHAR[]));
