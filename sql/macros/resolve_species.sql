-- Usage: resolve_species(queries)
-- Uses: resolve_taxa, stored.taxon_key, stored.taxon_nodes
CREATE OR REPLACE MACRO resolve_species(queries) AS TABLE
SELECT
    query,
    CASE WHEN is_loaded THEN species_id ELSE try_cast(stored.taxon_key(query) AS BIGINT) END AS tax_id,
    CASE
        WHEN NOT is_loaded THEN 'no taxonomy'
        WHEN species_id IS NULL AND resolved_taxon.tax_id IS NOT NULL THEN 'above species'
        ELSE status
    END AS status,
    candidates
FROM resolve_taxa(queries) AS resolved_taxon, (SELECT EXISTS (FROM stored.taxon_nodes) AS is_loaded);

COMMENT ON MACRO TABLE resolve_species IS
    'As resolve_taxa, with each taxon raised to its species. Without a taxonomy, tax ids are taken as they are.';
