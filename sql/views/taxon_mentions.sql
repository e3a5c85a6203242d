-- One row per run and mention of a taxon.
CREATE OR REPLACE VIEW taxon_mentions AS
FROM stored.taxon_mentions;
