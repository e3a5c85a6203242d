-- One row per tenth of predicted probability, with the share of its labels that are positive.
SELECT avg(probability) AS predicted, avg(label::INTEGER) AS observed, count(*) AS labels
FROM (
    SELECT DISTINCT tax_id, trait, probability, label
    FROM phenotype_predictions
    WHERE run = $run AND label IS NOT NULL AND probability IS NOT NULL
)
GROUP BY least(floor(probability * 10), 9)
ORDER BY predicted
