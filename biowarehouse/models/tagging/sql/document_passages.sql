-- One row per document of the query $documents that has text: its passages and their offsets, in order.
SELECT doc_id, list(text ORDER BY passage) AS passages, list(start_char ORDER BY passage) AS starts
FROM passages
WHERE doc_id IN (SELECT doc_id FROM query($documents))
GROUP BY doc_id
ORDER BY doc_id;
