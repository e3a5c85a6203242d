CREATE TABLE shape.taxon_keys (
    key VARCHAR,
    tax_id BIGINT,
    name_class VARCHAR
);

COMMENT ON TABLE shape.taxon_keys IS
    'One row per name or retired identifier of the taxonomy in force, as look-ups spell it. Resolved at commit.';
COMMENT ON COLUMN shape.taxon_keys.key IS 'The label, without case, quotes, brackets and prefixes.';
COMMENT ON COLUMN shape.taxon_keys.tax_id IS 'NCBI taxonomy identifier; null for a deleted one.';
COMMENT ON COLUMN shape.taxon_keys.name_class IS 'As in taxon_labels.';
