-- Uses: stored.current_taxa
CREATE OR REPLACE VIEW lineage AS
SELECT * EXCLUDE (release, name, rank, parent_id) FROM stored.current_taxa;

COMMENT ON VIEW lineage IS 'One row per taxon, with the name of its ancestor at each rank.';
