-- One row per species in each GTDB taxonomy file read.
CREATE TABLE shape.gtdb_rows (
    release INTEGER,  -- GTDB's release number, from the file's name; 0 if it has none.
    domain VARCHAR,  -- GTDB's domain.
    phylum VARCHAR,  -- GTDB's phylum.
    class VARCHAR,  -- GTDB's class.
    "order" VARCHAR,  -- GTDB's order.
    family VARCHAR,  -- GTDB's family.
    genus VARCHAR,  -- GTDB's genus.
    species VARCHAR,  -- GTDB's species.
    n_genomes BIGINT  -- Genomes listed for it.
);
