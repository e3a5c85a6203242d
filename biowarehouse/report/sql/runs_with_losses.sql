-- One row per model, with its runs that have a loss curve, the newest first.
SELECT model, list(run ORDER BY started DESC, run)
FROM runs SEMI JOIN (FROM metrics WHERE metric = 'loss' AND epoch IS NOT NULL) USING (run)
GROUP BY model ORDER BY model
