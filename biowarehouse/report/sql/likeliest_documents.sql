-- One row per label and document that was not a training example: the likeliest of each label in turn.
SELECT doc_id, title, label, probability
FROM (
    SELECT *, row_number() OVER (PARTITION BY label ORDER BY probability DESC, doc_id) AS place
    FROM document_predictions
    WHERE run = $run AND truth IS NULL
    ORDER BY place, label
    LIMIT $limit
)
LEFT JOIN documents USING (doc_id)
ORDER BY label, place
