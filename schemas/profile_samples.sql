CREATE TABLE shape.profile_samples (
    profile VARCHAR,
    sample VARCHAR,
    total DOUBLE,
    format VARCHAR,
    file VARCHAR,
    digest VARCHAR
);

COMMENT ON TABLE shape.profile_samples IS 'One row per sample of a taxonomic profile.';
COMMENT ON COLUMN shape.profile_samples.profile IS 'The profile''s name.';
COMMENT ON COLUMN shape.profile_samples.sample IS 'The sample''s name, from the file or else the file''s name.';
COMMENT ON COLUMN shape.profile_samples.total IS
    'What its abundances summed to in the file: its reads, if the file has counts.';
COMMENT ON COLUMN shape.profile_samples.format IS 'What the file was read as, such as kraken or table.';
COMMENT ON COLUMN shape.profile_samples.file IS 'The file''s whole path, through any archives.';
COMMENT ON COLUMN shape.profile_samples.digest IS 'Of its taxa and amounts, by which a copy is recognised.';
