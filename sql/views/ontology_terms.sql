-- One row per term of each ontology file loaded.
CREATE OR REPLACE VIEW ontology_terms AS
FROM stored.ontology_terms;
