-- One row per document and taxon of a query: its species, or why it has none.
-- As in species_texts, a tax id that the taxonomy lacks is kept, since it may only be newer.
WITH given AS MATERIALIZED (
    SELECT DISTINCT doc_id::VARCHAR AS doc_id, tax_id::VARCHAR AS taxon FROM ({rows})
),
resolved AS (
    SELECT
        doc_id,
        coalesce(status, 'no taxon') AS status,
        coalesce(tax_id, CASE WHEN status = 'unmatched' THEN try_cast(stored.taxon_key(taxon) AS BIGINT) END) AS species_id
    FROM given LEFT JOIN resolve_species((SELECT list(DISTINCT taxon) FROM given)) ON query = taxon
)
SELECT doc_id, CASE WHEN species_id > 0 THEN species_id END AS tax_id, status FROM resolved;
