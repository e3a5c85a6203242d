-- One row per document and label of a run.
SELECT doc_id, label, probability, fold, truth
FROM stored.document_predictions
WHERE run = $run
ORDER BY doc_id, label;
