-- Uses: stored.phenotype_predictions
CREATE OR REPLACE VIEW phenotype_predictions AS
FROM stored.phenotype_predictions;

COMMENT ON VIEW phenotype_predictions IS
    'One row per run, species and trait. A label that was trained on has its out-of-fold score.';
