-- Uses: stored.taxon_key, stored.taxon_nodes
CREATE OR REPLACE MACRO stored.species_of(resolved) AS TABLE
SELECT
    query,
    CASE WHEN is_loaded THEN species_id ELSE try_cast(stored.taxon_key(query) AS BIGINT) END AS tax_id,
    CASE
        WHEN NOT is_loaded THEN 'no taxonomy'
        WHEN species_id IS NULL AND resolved_taxon.tax_id IS NOT NULL THEN 'above species'
        ELSE status
    END AS status,
    candidates
FROM query_table(resolved) AS resolved_taxon, (SELECT EXISTS (FROM stored.taxon_nodes) AS is_loaded);

COMMENT ON MACRO TABLE stored.species_of IS 'The rows of resolve_species, from a relation like that of resolve_taxa.';
