-- One row per sentence that is evidence. If its document has changed since training, training's version is quoted.
WITH new_quotes AS (
    SELECT doc_id, sentence, text
    FROM sentences
    SEMI JOIN temp.all_drivers USING (doc_id, sentence)
    ANTI JOIN temp.kept_quotes USING (doc_id, sentence)
    WHERE doc_id IN (SELECT doc_id FROM temp.numbered_documents)
)
FROM new_quotes
UNION ALL
FROM temp.kept_quotes
ORDER BY doc_id, sentence;
