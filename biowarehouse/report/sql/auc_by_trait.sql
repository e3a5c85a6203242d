-- One row per trait, with its AUC and that of its worst and best fold.
SELECT
    subject AS trait,
    any_value(value) FILTER (fold IS NULL) AS auc,
    min(value) FILTER (fold IS NOT NULL) AS worst_fold,
    max(value) FILTER (fold IS NOT NULL) AS best_fold
FROM metrics
WHERE run = $run AND metric = 'auc' AND value IS NOT NULL
GROUP BY trait
ORDER BY auc DESC, trait
LIMIT $limit
