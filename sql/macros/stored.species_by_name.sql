-- Uses: stored.match_names, stored.species_of, stored.taxa_of
CREATE OR REPLACE MACRO stored.species_by_name(queries) AS TABLE
WITH matched_names AS (FROM stored.match_names(queries)), named_taxa AS (FROM stored.taxa_of('matched_names'))
FROM stored.species_of('named_taxa');

COMMENT ON MACRO TABLE stored.species_by_name IS
    'As resolve_species, for names and ids only. Planning the search for lineages would triple the time of a look-up.';
