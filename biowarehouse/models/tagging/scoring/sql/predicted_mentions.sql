-- One row per distinct mention that the run $run has in an annotated document.
SELECT DISTINCT doc_id, concept_id, list_transform(spans, lambda span: (span.start_char, span.end_char)) AS offsets
FROM mentions
WHERE run = $run AND doc_id IN (SELECT doc_id FROM annotated_documents)
ORDER BY doc_id, offsets, concept_id;
