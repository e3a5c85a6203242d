CREATE TABLE shape.taxon_matches (
    taxon VARCHAR,
    tax_id BIGINT,
    status VARCHAR,
    candidates BIGINT[]
);

COMMENT ON TABLE shape.taxon_matches IS
    'One row per tax id or name that a species text or label gives. Resolved at commit.';
COMMENT ON COLUMN shape.taxon_matches.taxon IS 'The tax id or name, as given.';
COMMENT ON COLUMN shape.taxon_matches.tax_id IS 'Its species; null if it has none.';
COMMENT ON COLUMN shape.taxon_matches.status IS 'How it matched, or why not: as from resolve_taxa, or above species.';
COMMENT ON COLUMN shape.taxon_matches.candidates IS 'For an ambiguous name, the taxa that have it.';
