-- Uses: stored.mentions
CREATE OR REPLACE VIEW mentions AS
FROM stored.mentions;

COMMENT ON VIEW mentions IS 'One row per run and predicted mention.';
