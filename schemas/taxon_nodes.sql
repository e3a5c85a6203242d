-- One row per node of each NCBI taxonomy dump loaded.
CREATE TABLE shape.taxon_nodes (
    release BIGINT,  -- The dump's highest tax id, which grows with time. The highest is in force.
    tax_id BIGINT,  -- NCBI taxonomy identifier.
    name VARCHAR,  -- Scientific name.
    rank VARCHAR,  -- Such as species or genus. NCBI's older superkingdom is given as domain.
    parent_id BIGINT,  -- Null for the root.
    domain VARCHAR,  -- Name of its domain. This and the other ranks are null where it has none.
    phylum VARCHAR,  -- Name of its phylum.
    class VARCHAR,  -- Name of its class.
    "order" VARCHAR,  -- Name of its order.
    family VARCHAR,  -- Name of its family.
    genus VARCHAR,  -- Name of its genus.
    species VARCHAR,  -- Name of its species.
    genus_id BIGINT,  -- Identifier of its genus.
    species_id BIGINT  -- Identifier of its species: its own, or for a strain the one above it.
);
