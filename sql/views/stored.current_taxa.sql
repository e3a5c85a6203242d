-- Uses: stored.taxon_nodes
CREATE OR REPLACE VIEW stored.current_taxa AS
FROM stored.taxon_nodes WHERE release = (SELECT max(release) FROM stored.taxon_nodes);

COMMENT ON VIEW stored.current_taxa IS 'One row per node of the newest taxonomy dump loaded.';
