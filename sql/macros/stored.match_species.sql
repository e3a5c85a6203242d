-- Uses: stored.species_by_name, stored.taxon_key
CREATE OR REPLACE MACRO stored.match_species(queries) AS TABLE
SELECT
    query AS taxon,
    coalesce(tax_id, CASE WHEN status = 'unmatched' THEN try_cast(stored.taxon_key(query) AS BIGINT) END) AS tax_id,
    status,
    candidates
FROM stored.species_by_name(queries);

COMMENT ON MACRO TABLE stored.match_species IS
    'As resolve_species, for labels and texts. An id that the taxonomy lacks may simply be newer than it, and is kept.';
