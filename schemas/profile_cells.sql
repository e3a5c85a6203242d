CREATE TABLE shape.profile_cells (
    profile VARCHAR,
    sample VARCHAR,
    entry BIGINT,
    abundance DOUBLE
);

COMMENT ON TABLE shape.profile_cells IS 'One row per sample of a profile and taxon that is present in it.';
COMMENT ON COLUMN shape.profile_cells.profile IS 'The profile''s name.';
COMMENT ON COLUMN shape.profile_cells.sample IS 'The sample''s name.';
COMMENT ON COLUMN shape.profile_cells.entry IS 'As in profile_entries.';
COMMENT ON COLUMN shape.profile_cells.abundance IS
    'The share of the sample that belongs to this taxon and to no narrower one. A sample''s sum is 1.';
