-- One row per document of the job, numbered from 0 in the order in which its words are read.
SELECT row_number() OVER (ORDER BY record) - 1 AS document, doc_id, source
FROM temp.selected_documents
JOIN documents USING (doc_id);
