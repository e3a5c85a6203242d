CREATE TABLE shape.mesh (
    ui VARCHAR,
    name VARCHAR,
    tree_numbers VARCHAR[],
    entry_terms VARCHAR[],
    release INTEGER,
    ancestors VARCHAR[]
);

COMMENT ON TABLE shape.mesh IS 'One row per descriptor of the newest MeSH release loaded. Resolved at commit.';
COMMENT ON COLUMN shape.mesh.ui IS 'MeSH identifier.';
COMMENT ON COLUMN shape.mesh.name IS 'Preferred name.';
COMMENT ON COLUMN shape.mesh.tree_numbers IS 'Places in the hierarchy.';
COMMENT ON COLUMN shape.mesh.entry_terms IS 'Other names.';
COMMENT ON COLUMN shape.mesh.release IS 'Year of the release; 0 if the file does not say.';
COMMENT ON COLUMN shape.mesh.ancestors IS
    'It and every descriptor above it: by identifier, or by name where that is unknown.';
