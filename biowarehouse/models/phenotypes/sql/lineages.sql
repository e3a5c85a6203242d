-- One row per species of the query $species. Its taxa are prefixed with the domain, since two domains may share a name.
WITH species AS (
    SELECT DISTINCT tax_id FROM query($species) WHERE tax_id IS NOT NULL
)
SELECT tax_id, coalesce(domain, '') || '/' || COLUMNS(['phylum', 'class', 'order', 'family', 'genus']) AS "\0"
FROM species
LEFT JOIN lineage USING (tax_id)
ORDER BY tax_id;
