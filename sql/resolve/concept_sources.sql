-- One row per concept, with the ontology file whose definition is in force.
-- The newest file decides, then the largest, then the first by name. An id that it has merged is no concept.
-- A file that came with an annotation set is for scoring that set, so it decides only what no other file defines.
WITH ranked AS (
    SELECT ontology, row_number() OVER (
        ORDER BY ontology IN (SELECT ontology FROM stored.annotated_documents WHERE ontology IS NOT NULL),
            release DESC NULLS LAST, n_concepts DESC, ontology
    ) AS place
    FROM ontologies
),
claims AS (
    SELECT concept_id, ontology, false AS is_merged FROM stored.ontology_terms
    UNION ALL SELECT unnest(alt_ids), ontology, true FROM stored.ontology_terms
)
SELECT concept_id, ontology
FROM claims JOIN ranked USING (ontology)
QUALIFY row_number() OVER (PARTITION BY concept_id ORDER BY place, is_merged) = 1 AND NOT is_merged
ORDER BY concept_id
