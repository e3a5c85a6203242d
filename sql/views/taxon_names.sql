-- Uses: stored.taxon_labels, stored.taxon_nodes
CREATE OR REPLACE VIEW taxon_names AS
SELECT label, tax_id, name_class FROM stored.taxon_labels WHERE release = (SELECT max(release) FROM stored.taxon_nodes);

COMMENT ON VIEW taxon_names IS 'One row per name of a taxon, and per identifier that has been merged or deleted.';
