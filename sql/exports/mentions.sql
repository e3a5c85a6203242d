-- Mentions with their concepts' names and their sentences.
WITH found AS MATERIALIZED (
    FROM mentions WHERE list_contains(getvariable('runs'), run)
)
SELECT found.*, concepts.name AS concept, section_type, sentences.text AS evidence
FROM found
LEFT JOIN concepts USING (concept_id)
LEFT JOIN (FROM sentences WHERE doc_id IN (SELECT doc_id FROM found)) AS sentences USING (doc_id, sentence)
ORDER BY run, doc_id, spans, concept_id
