-- Uses: stored.ontology_terms
CREATE OR REPLACE VIEW ontologies AS
SELECT
    ontology,
    release,
    count(*) AS n_concepts
FROM stored.ontology_terms
GROUP BY ontology, release;

COMMENT ON VIEW ontologies IS 'One row per ontology file loaded.';
COMMENT ON COLUMN ontologies.n_concepts IS 'Terms that it defines.';
