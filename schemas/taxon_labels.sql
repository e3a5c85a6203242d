CREATE TABLE shape.taxon_labels (
    release BIGINT,
    label VARCHAR,
    tax_id BIGINT,
    name_class VARCHAR
);

COMMENT ON TABLE shape.taxon_labels IS 'One row per way to refer to a taxon, in each NCBI taxonomy dump loaded.';
COMMENT ON COLUMN shape.taxon_labels.release IS 'As in taxon_nodes.';
COMMENT ON COLUMN shape.taxon_labels.label IS 'A name, or a retired identifier.';
COMMENT ON COLUMN shape.taxon_labels.tax_id IS 'NCBI taxonomy identifier; null for a deleted one.';
COMMENT ON COLUMN shape.taxon_labels.name_class IS 'NCBI''s class of name; or merged or deleted, for an identifier.';
