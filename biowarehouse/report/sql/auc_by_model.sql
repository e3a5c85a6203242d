-- One row per run and trait, with its AUC.
WITH shown AS (
    SELECT run, subject AS trait, value AS auc
    FROM metrics
    WHERE metric = 'auc' AND fold IS NULL AND value IS NOT NULL AND run IN ($runs)
),
$labels
SELECT label, run, model, trait, auc
FROM shown JOIN labels USING (run)
ORDER BY median(auc) OVER (PARTITION BY run) DESC, run, trait
