-- One row per node of the newest taxonomy dump loaded.
CREATE OR REPLACE VIEW stored.current_taxa AS
FROM stored.taxon_nodes WHERE release = (SELECT max(release) FROM stored.taxon_nodes);
