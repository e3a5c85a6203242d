-- One row per training example and label on which the held-out model disagrees, the surest first.
SELECT doc_id, title, label, truth AS was_given, probability
FROM document_predictions LEFT JOIN documents USING (doc_id)
WHERE run = $run AND truth <> (probability >= 0.5)
ORDER BY abs(probability - truth::INTEGER) DESC, doc_id, label
LIMIT $limit
