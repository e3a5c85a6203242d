-- One row per ontology file loaded.
CREATE OR REPLACE VIEW ontologies AS
SELECT
    ontology,
    release,
    count(*) AS n_concepts  -- Terms that it defines.
FROM stored.ontology_terms
GROUP BY ontology, release;
