-- Uses: stored.current_taxa
CREATE OR REPLACE MACRO stored.taxa_of(matches) AS TABLE
SELECT
    matched.query AS query,
    taxon.tax_id AS tax_id,
    taxon.name AS name,
    taxon.rank AS rank,
    taxon.species_id AS species_id,
    CASE WHEN len(candidates) > 1 THEN 'ambiguous' ELSE status END AS status,
    CASE WHEN len(candidates) > 1 THEN candidates END AS candidates
FROM query_table(matches) AS matched
LEFT JOIN stored.current_taxa AS taxon ON taxon.tax_id = CASE WHEN len(candidates) = 1 THEN candidates[1] END;

COMMENT ON MACRO TABLE stored.taxa_of IS 'The rows of resolve_taxa, from a relation like that of match_names.';
