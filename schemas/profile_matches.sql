CREATE TABLE shape.profile_matches (
    profile VARCHAR,
    entry BIGINT,
    taxon VARCHAR,
    tax_id BIGINT,
    name VARCHAR,
    rank VARCHAR,
    status VARCHAR
);

COMMENT ON TABLE shape.profile_matches IS 'One row per row of profile_entries. Resolved at commit.';
COMMENT ON COLUMN shape.profile_matches.profile IS 'The profile''s name.';
COMMENT ON COLUMN shape.profile_matches.entry IS 'As in profile_entries.';
COMMENT ON COLUMN shape.profile_matches.taxon IS 'The name or lineage, as written.';
COMMENT ON COLUMN shape.profile_matches.tax_id IS
    'The deepest taxon of the taxonomy in force that it resolves to. Null for unclassified reads, or if none is found.';
COMMENT ON COLUMN shape.profile_matches.name IS 'The scientific name of tax_id.';
COMMENT ON COLUMN shape.profile_matches.rank IS 'The rank of tax_id.';
COMMENT ON COLUMN shape.profile_matches.status IS 'How it matched, or why not, as from resolve_taxa.';
