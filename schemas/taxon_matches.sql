-- One row per tax id or name that a species text or label gives. Resolved at commit.
CREATE TABLE shape.taxon_matches (
    taxon VARCHAR,  -- The tax id or name, as given.
    tax_id BIGINT,  -- Its species; null if it has none.
    status VARCHAR,  -- How it matched, or why not: as from resolve_taxa, or above species.
    candidates BIGINT[]  -- For an ambiguous name, the taxa that have it.
);
