-- One row per concept, as the newest loaded file that has it defines it. An annotation set's own file comes last.
CREATE OR REPLACE VIEW concepts AS
SELECT concept_id, * EXCLUDE (concept_id) FROM stored.ontology_terms SEMI JOIN stored.concept_sources USING (concept_id, ontology);
