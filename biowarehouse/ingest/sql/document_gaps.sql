-- One row: how many of the rows of $documents (line, doc_id, text) are distinct documents, and how many lack a text.
WITH marked AS (
    SELECT line, doc_id, coalesce(trim(text), '') = '' AS is_empty FROM query($documents)
)
SELECT
    count(*) AS n_rows,
    count(DISTINCT doc_id) AS n_documents,
    count(*) FILTER (is_empty) AS n_empty,
    min(line) FILTER (is_empty) AS first_empty_line
FROM marked;
