-- One row per label of the query $labels, with its prediction, and the reason if it is not measured.
-- Labels that the model never saw are measured if there are any, and else those that it scored out of fold.
WITH predictions AS (
    SELECT DISTINCT tax_id, trait, score, fold, basis, precision_of, probability, precision
    FROM stored.phenotype_predictions
    WHERE run = $run
)
SELECT
    trait,
    coalesce(score, 'NaN') AS score,
    value AS label,
    coalesce(fold, 0) AS fold,
    coalesce(precision_of, false) AS precision_of,
    coalesce(probability, 'NaN') AS probability,
    coalesce(precision, 'NaN') AS precision,
    CASE
        WHEN basis IS NULL THEN 'of species or traits that the run does not cover'
        WHEN score IS NULL THEN 'without a score'
        WHEN $basis <> basis THEN 'not scored from ' || $basis
        WHEN fold IS NOT NULL AND bool_or(fold IS NULL AND score IS NOT NULL AND basis = $basis) OVER ()
            THEN 'that the model was trained on'
    END AS reason
FROM query($labels) LEFT JOIN predictions USING (tax_id, trait)
ORDER BY trait, tax_id;
