CREATE TABLE shape.profile_entries (
    profile VARCHAR,
    entry BIGINT,
    taxon VARCHAR,
    lineage VARCHAR
);

COMMENT ON TABLE shape.profile_entries IS 'One row per taxon that a profile''s files name.';
COMMENT ON COLUMN shape.profile_entries.profile IS 'The profile''s name.';
COMMENT ON COLUMN shape.profile_entries.entry IS 'A hash of the taxon and the lineage.';
COMMENT ON COLUMN shape.profile_entries.taxon IS 'The name or lineage, as written.';
COMMENT ON COLUMN shape.profile_entries.lineage IS 'All that the file says of it: its ancestors, and any tax ids.';
