-- One row per species and trait of a run of predictions, with any label that it has.
SELECT predictions.* REPLACE (value AS label)
FROM temp.new_predictions AS predictions
ANTI JOIN temp.kept_predictions USING (tax_id, trait)
LEFT JOIN temp.model_labels USING (tax_id, trait)
UNION ALL
FROM temp.kept_predictions;
