-- One row: how many of the doc_id values in a job's view name a stored document, and how many do not.
WITH named AS (
    SELECT DISTINCT doc_id::VARCHAR AS doc_id FROM temp.selected
)
SELECT
    count(doc_id) - count(record) AS n_unknown,
    min(doc_id) FILTER (record IS NULL) AS example,
    bool_or(doc_id IS NULL) AS has_null
FROM named LEFT JOIN temp.selected_documents USING (doc_id)
