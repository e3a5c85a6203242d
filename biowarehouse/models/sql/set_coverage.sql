-- One row: how many documents the set $annotation_set annotates, among those of the query $documents and in all.
WITH annotated AS (
    SELECT DISTINCT doc_id FROM annotated_documents WHERE annotation_set = $annotation_set
)
SELECT count(*) FILTER (doc_id IN (SELECT doc_id FROM query($documents))) AS n_covered, count(*) AS n_annotated
FROM annotated;
