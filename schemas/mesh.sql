-- One row per descriptor of the newest MeSH release loaded. Resolved at commit.
CREATE TABLE shape.mesh (
    ui VARCHAR,  -- MeSH identifier.
    name VARCHAR,  -- Preferred name.
    tree_numbers VARCHAR[],  -- Places in the hierarchy.
    entry_terms VARCHAR[],  -- Other names.
    release INTEGER,  -- Year of the release; 0 if the file does not say.
    ancestors VARCHAR[]  -- It and every descriptor above it: by identifier, or by name where that is unknown.
);
