-- Uses: stored.species_by_name, stored.gtdb_rows, stored.without_gtdb_suffixes
CREATE OR REPLACE VIEW gtdb AS
WITH listed AS MATERIALIZED (
    SELECT DISTINCT ON (species) *, stored.without_gtdb_suffixes(species) AS plain
    FROM stored.gtdb_rows
    WHERE release = (SELECT max(release) FROM stored.gtdb_rows)
    ORDER BY species, n_genomes DESC, genus
),
matched AS (
    -- GTDB marks the pieces of a split taxon with a suffix. The unmarked piece keeps the name, and so the id.
    SELECT
        listed.*,
        ncbi.tax_id AS nearest,
        CASE WHEN ncbi.tax_id IS NOT NULL AND plain <> species THEN 'suffix removed' ELSE status END AS match_status,
        row_number() OVER (
            PARTITION BY ncbi.tax_id
            ORDER BY regexp_matches(species, '_[A-Z]+$'), plain <> species, status <> 'name', n_genomes DESC, species
        ) = 1 AS is_first
    FROM listed JOIN stored.species_by_name((SELECT list(plain) FROM listed)) AS ncbi ON query = plain
)
SELECT
    CASE WHEN is_first THEN nearest END AS tax_id,
    CASE WHEN is_first OR nearest IS NULL THEN match_status ELSE 'duplicate' END AS status,
    nearest AS nearest_tax_id,
    domain,
    phylum,
    class,
    "order",
    family,
    genus,
    species,
    n_genomes
FROM matched;

COMMENT ON VIEW gtdb IS
    'One row per species of the newest GTDB release loaded. No tax_id occurs twice, so joins never multiply.';
COMMENT ON COLUMN gtdb.tax_id IS 'The NCBI species; null unless this is its best match.';
COMMENT ON COLUMN gtdb.status IS 'How it matched, or why not.';
COMMENT ON COLUMN gtdb.nearest_tax_id IS 'The NCBI species of that name, even if another row has taken it.';
