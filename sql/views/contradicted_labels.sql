-- Uses: phenotype_labels, stored.phenotype_predictions, taxa
-- A rare label is that unlikely for any species, so its odds must also be a third or less of its odds in the set.
CREATE OR REPLACE VIEW contradicted_labels AS
WITH shares AS (
    SELECT label_set, trait, value, count(*) / sum(count(*)) OVER (PARTITION BY label_set, trait) AS share
    FROM phenotype_labels
    GROUP BY label_set, trait, value
)
SELECT DISTINCT
    run,
    tax_id,
    name,
    trait,
    label,
    probability,
    CASE WHEN label THEN 1 - probability ELSE probability END AS confidence,
    basis,
    label_set,
    origin
FROM stored.phenotype_predictions
LEFT JOIN taxa USING (tax_id)
LEFT JOIN phenotype_labels USING (label_set, tax_id, trait)
LEFT JOIN shares USING (label_set, trait, value)
WHERE confidence >= 0.9 AND value = label AND 3 * (1 - confidence) * (1 - share) <= confidence * share;

COMMENT ON VIEW contradicted_labels IS
    'One row per run and curated label to which a model that never saw it gives a probability of 0.1 or less.';
COMMENT ON COLUMN contradicted_labels.confidence IS 'Chance of the opposite label.';
