-- One row per distinct mention that $runs or the annotation sets $sets have in the documents $doc_ids.
WITH chosen AS (
    SELECT doc_id, concept_id, spans, NULL::VARCHAR AS mention_type
    FROM mentions
    WHERE list_contains($runs::VARCHAR[], run)
    UNION ALL
    SELECT doc_id, concept_id, spans, mention_type
    FROM annotations
    WHERE list_contains($sets::VARCHAR[], annotation_set)
)
SELECT DISTINCT doc_id, concept_id, spans, mention_type
FROM chosen
WHERE list_contains($doc_ids::VARCHAR[], doc_id)
ORDER BY spans, concept_id, mention_type;
