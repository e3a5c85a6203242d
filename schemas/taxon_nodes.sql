CREATE TABLE shape.taxon_nodes (
    release BIGINT,
    tax_id BIGINT,
    name VARCHAR,
    rank VARCHAR,
    parent_id BIGINT,
    domain VARCHAR,
    phylum VARCHAR,
    class VARCHAR,
    "order" VARCHAR,
    family VARCHAR,
    genus VARCHAR,
    species VARCHAR,
    genus_id BIGINT,
    species_id BIGINT
);

COMMENT ON TABLE shape.taxon_nodes IS 'One row per node of each NCBI taxonomy dump loaded.';
COMMENT ON COLUMN shape.taxon_nodes.release IS
    'The dump''s highest tax id, which grows with time. The highest is in force.';
COMMENT ON COLUMN shape.taxon_nodes.tax_id IS 'NCBI taxonomy identifier.';
COMMENT ON COLUMN shape.taxon_nodes.name IS 'Scientific name.';
COMMENT ON COLUMN shape.taxon_nodes.rank IS 'Such as species or genus. NCBI''s older superkingdom is given as domain.';
COMMENT ON COLUMN shape.taxon_nodes.parent_id IS 'Null for the root.';
COMMENT ON COLUMN shape.taxon_nodes.domain IS
    'Name of its domain. This and the other ranks are null where it has none.';
COMMENT ON COLUMN shape.taxon_nodes.phylum IS 'Name of its phylum.';
COMMENT ON COLUMN shape.taxon_nodes.class IS 'Name of its class.';
COMMENT ON COLUMN shape.taxon_nodes."order" IS 'Name of its order.';
COMMENT ON COLUMN shape.taxon_nodes.family IS 'Name of its family.';
COMMENT ON COLUMN shape.taxon_nodes.genus IS 'Name of its genus.';
COMMENT ON COLUMN shape.taxon_nodes.species IS 'Name of its species.';
COMMENT ON COLUMN shape.taxon_nodes.genus_id IS 'Identifier of its genus.';
COMMENT ON COLUMN shape.taxon_nodes.species_id IS
    'Identifier of its species: its own, or for a strain the one above it.';
