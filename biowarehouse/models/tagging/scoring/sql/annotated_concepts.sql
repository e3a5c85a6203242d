-- One row per concept that the annotation sets $sets use in the documents of the query $documents.
SELECT DISTINCT concept_id
FROM annotations
WHERE annotation_set IN (SELECT unnest($sets)) AND doc_id IN (SELECT doc_id FROM query($documents));
