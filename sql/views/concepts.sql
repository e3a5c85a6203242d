-- Uses: stored.concept_sources, stored.ontology_terms
CREATE OR REPLACE VIEW concepts AS
SELECT concept_id, * EXCLUDE (concept_id) FROM stored.ontology_terms SEMI JOIN stored.concept_sources USING (concept_id, ontology);

COMMENT ON VIEW concepts IS
    'One row per concept, as the newest loaded file that has it defines it. An annotation set''s own file comes last.';
