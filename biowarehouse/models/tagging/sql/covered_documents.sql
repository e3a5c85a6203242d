-- One row per document of the query $documents that any of the annotation sets $sets covers.
SELECT DISTINCT doc_id
FROM annotated_documents
WHERE annotation_set IN (SELECT unnest($sets)) AND doc_id IN (SELECT doc_id FROM query($documents));
