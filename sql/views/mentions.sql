-- One row per run and predicted mention.
CREATE OR REPLACE VIEW mentions AS
FROM stored.mentions;
