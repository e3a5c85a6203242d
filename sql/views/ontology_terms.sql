-- Uses: stored.ontology_terms
CREATE OR REPLACE VIEW ontology_terms AS
FROM stored.ontology_terms;

COMMENT ON VIEW ontology_terms IS 'One row per term of each ontology file loaded.';
