-- Uses: stored.taxon_mentions
CREATE OR REPLACE VIEW taxon_mentions AS
FROM stored.taxon_mentions;

COMMENT ON VIEW taxon_mentions IS 'One row per run and mention of a taxon.';
