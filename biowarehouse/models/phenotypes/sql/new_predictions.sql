-- One row per species and trait that the model answered for. Without a basis there is no probability, and the score
-- is kept only in cross-validation, whose AUC counts every held-out label.
SELECT
    * REPLACE (
        CASE WHEN basis <> 'none' OR $fold::INTEGER IS NOT NULL THEN score END AS score,
        CASE WHEN basis <> 'none' THEN probability END AS probability,
        CASE WHEN basis <> 'none' THEN precision END AS precision
    ),
    $fold::INTEGER AS fold
FROM answers;
