-- Usage: resolve_species(queries)
-- Uses: resolve_taxa, stored.species_of
CREATE OR REPLACE MACRO resolve_species(queries) AS TABLE
WITH taxa_to_raise AS (FROM resolve_taxa(queries))
FROM stored.species_of('taxa_to_raise');

COMMENT ON MACRO TABLE resolve_species IS
    'As resolve_taxa, with each taxon raised to its species. Without a taxonomy, tax ids are taken as they are.';
