-- One row per descriptor or supplementary concept in each MeSH file read.
CREATE TABLE shape.mesh_records (
    ui VARCHAR,  -- MeSH identifier; null in tree files that give only names.
    name VARCHAR,  -- Preferred name.
    tree_numbers VARCHAR[],  -- Places in the hierarchy.
    entry_terms VARCHAR[],  -- Other names.
    mapped_to VARCHAR[],  -- The descriptors that a supplementary concept is indexed under.
    release INTEGER  -- Year of the release; 0 if the file does not say.
);
