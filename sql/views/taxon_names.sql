-- One row per name of a taxon, and per identifier that has been merged or deleted.
CREATE OR REPLACE VIEW taxon_names AS
SELECT label, tax_id, name_class FROM stored.taxon_labels WHERE release = (SELECT max(release) FROM stored.taxon_nodes);
