-- One row per run and curated label to which a model that never saw it gives a probability of 0.1 or less.
CREATE OR REPLACE VIEW contradicted_labels AS
SELECT DISTINCT
    run,
    tax_id,
    name,
    trait,
    label,
    probability,
    CASE WHEN label THEN 1 - probability ELSE probability END AS confidence,  -- Chance of the opposite label.
    basis,
    label_set,
    origin
FROM stored.phenotype_predictions
LEFT JOIN taxa USING (tax_id)
LEFT JOIN phenotype_labels USING (label_set, tax_id, trait)
WHERE confidence >= 0.9 AND label IS NOT NULL AND value IS NOT DISTINCT FROM label;
