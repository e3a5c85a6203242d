-- One row per document that any of $runs tagged, or that any of the annotation sets $sets covers.
SELECT doc_id FROM run_inputs WHERE list_contains($runs::VARCHAR[], run)
UNION
SELECT doc_id FROM annotated_documents WHERE list_contains($sets::VARCHAR[], annotation_set)
ORDER BY doc_id;
