-- One row per way to refer to a taxon, in each NCBI taxonomy dump loaded.
CREATE TABLE shape.taxon_labels (
    release BIGINT,  -- As in taxon_nodes.
    label VARCHAR,  -- A name, or a retired identifier.
    tax_id BIGINT,  -- NCBI taxonomy identifier; null for a deleted one.
    name_class VARCHAR  -- NCBI's class of name; or merged or deleted, for an identifier.
);
