CREATE TABLE shape.mesh_records (
    ui VARCHAR,
    name VARCHAR,
    tree_numbers VARCHAR[],
    entry_terms VARCHAR[],
    mapped_to VARCHAR[],
    release INTEGER
);

COMMENT ON TABLE shape.mesh_records IS 'One row per descriptor or supplementary concept in each MeSH file read.';
COMMENT ON COLUMN shape.mesh_records.ui IS 'MeSH identifier; null in tree files that give only names.';
COMMENT ON COLUMN shape.mesh_records.name IS 'Preferred name.';
COMMENT ON COLUMN shape.mesh_records.tree_numbers IS 'Places in the hierarchy.';
COMMENT ON COLUMN shape.mesh_records.entry_terms IS 'Other names.';
COMMENT ON COLUMN shape.mesh_records.mapped_to IS 'The descriptors that a supplementary concept is indexed under.';
COMMENT ON COLUMN shape.mesh_records.release IS 'Year of the release; 0 if the file does not say.';
