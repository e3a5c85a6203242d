-- One row per document and taxon of a query: its species, or why it has none.
WITH given AS MATERIALIZED (
    SELECT DISTINCT doc_id::VARCHAR AS doc_id, tax_id::VARCHAR AS taxon FROM ({rows})
)
SELECT doc_id, CASE WHEN tax_id > 0 THEN tax_id END AS tax_id, coalesce(status, 'no taxon') AS status
FROM given LEFT JOIN stored.match_species((SELECT list(DISTINCT taxon) FROM given)) USING (taxon);
