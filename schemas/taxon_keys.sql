-- One row per name or retired identifier of the taxonomy in force, as look-ups spell it. Resolved at commit.
CREATE TABLE shape.taxon_keys (
    key VARCHAR,  -- The label, without case, quotes, brackets and prefixes.
    tax_id BIGINT,  -- NCBI taxonomy identifier; null for a deleted one.
    name_class VARCHAR  -- As in taxon_labels.
);
