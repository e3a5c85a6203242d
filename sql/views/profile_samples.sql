-- Uses: stored.profile_samples
CREATE OR REPLACE VIEW profile_samples AS
SELECT * EXCLUDE (digest) FROM stored.profile_samples;

COMMENT ON VIEW profile_samples IS 'One row per sample of a taxonomic profile, with its file.';
