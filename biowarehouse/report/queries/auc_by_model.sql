SELECT run, model, subject AS trait, value AS auc
FROM metrics JOIN runs USING (run)
WHERE metric = 'auc' AND fold IS NULL AND value IS NOT NULL AND run IN ($runs)
ORDER BY median(value) OVER (PARTITION BY run) DESC, run, trait
