-- One row per document of the job that has parts of speech: each tagged span, in reading order.
SELECT doc_id, list((start_char, end_char, tag) ORDER BY start_char) AS tagged_spans
FROM pos_tags
WHERE doc_id IN (SELECT doc_id FROM temp.selected_documents)
GROUP BY doc_id;
