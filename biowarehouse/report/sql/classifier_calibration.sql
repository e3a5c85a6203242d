-- One row per tenth of predicted probability, with the share of its labels that are true.
SELECT avg(probability) AS predicted, avg(truth::INTEGER) AS observed, count(*) AS labels
FROM document_predictions
WHERE run = $run AND truth IS NOT NULL
GROUP BY least(floor(probability * 10), 9)
ORDER BY predicted
