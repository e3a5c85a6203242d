-- One row per distinct mention that the annotation sets $sets have in the documents of the query $documents.
SELECT DISTINCT doc_id, concept_id, list_transform(spans, lambda span: (span.start_char, span.end_char)) AS offsets
FROM annotations
WHERE annotation_set IN (SELECT unnest($sets)) AND doc_id IN (SELECT doc_id FROM query($documents))
ORDER BY doc_id, offsets, concept_id;
