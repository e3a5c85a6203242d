CREATE TABLE shape.gtdb_rows (
    release INTEGER,
    domain VARCHAR,
    phylum VARCHAR,
    class VARCHAR,
    "order" VARCHAR,
    family VARCHAR,
    genus VARCHAR,
    species VARCHAR,
    n_genomes BIGINT
);

COMMENT ON TABLE shape.gtdb_rows IS 'One row per species in each GTDB taxonomy file read.';
COMMENT ON COLUMN shape.gtdb_rows.release IS 'GTDB''s release number, from the file''s name; 0 if it has none.';
COMMENT ON COLUMN shape.gtdb_rows.domain IS 'GTDB''s domain.';
COMMENT ON COLUMN shape.gtdb_rows.phylum IS 'GTDB''s phylum.';
COMMENT ON COLUMN shape.gtdb_rows.class IS 'GTDB''s class.';
COMMENT ON COLUMN shape.gtdb_rows."order" IS 'GTDB''s order.';
COMMENT ON COLUMN shape.gtdb_rows.family IS 'GTDB''s family.';
COMMENT ON COLUMN shape.gtdb_rows.genus IS 'GTDB''s genus.';
COMMENT ON COLUMN shape.gtdb_rows.species IS 'GTDB''s species.';
COMMENT ON COLUMN shape.gtdb_rows.n_genomes IS 'Genomes listed for it.';
