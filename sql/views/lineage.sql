-- One row per taxon, with the name of its ancestor at each rank.
CREATE OR REPLACE VIEW lineage AS
SELECT * EXCLUDE (release, name, rank, parent_id) FROM stored.current_taxa;
