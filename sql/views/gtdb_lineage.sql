-- Uses: gtdb, stored.taxon_matches, taxa
CREATE OR REPLACE VIEW gtdb_lineage AS
SELECT
    tax_id,
    coalesce(status, 'not in GTDB') AS status,
    gtdb.* EXCLUDE (tax_id, status, nearest_tax_id)
FROM (
    SELECT tax_id FROM taxa WHERE rank = 'species'
    UNION SELECT tax_id FROM stored.taxon_matches WHERE tax_id IS NOT NULL
) LEFT JOIN gtdb USING (tax_id);

COMMENT ON VIEW gtdb_lineage IS
    'One row per NCBI species, with its GTDB ranks if it has any. An inner join with it loses no prediction.';
COMMENT ON COLUMN gtdb_lineage.tax_id IS 'The NCBI species.';
COMMENT ON COLUMN gtdb_lineage.status IS 'How it matched, or that it did not.';
