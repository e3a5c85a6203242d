-- Uses: stored.species_searches
CREATE OR REPLACE VIEW species_searches AS
SELECT tax_id, n_asked, n_hits, pmids, fetched
FROM stored.species_searches
QUALIFY row_number() OVER (PARTITION BY tax_id ORDER BY fetched DESC) = 1;

COMMENT ON VIEW species_searches IS
    'One row per species that fetch has searched PubMed for, with the papers behind its text.';
