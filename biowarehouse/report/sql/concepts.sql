-- One row per concept, for the run's commonest.
SELECT coalesce(name, concept_id) AS concept, concept_id, mentions, documents
FROM (
    SELECT concept_id, count(*) AS mentions, count(DISTINCT doc_id) AS documents
    FROM mentions
    WHERE run = $run
    GROUP BY concept_id
) LEFT JOIN concepts USING (concept_id)
ORDER BY mentions DESC, concept_id
LIMIT 12
