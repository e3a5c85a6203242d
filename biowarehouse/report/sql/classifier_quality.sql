-- One row per label of a classifier's run, the commonest first.
SELECT
    subject AS label,
    split,
    any_value(value) FILTER (metric = 'positives')::BIGINT AS documents,
    any_value(value) FILTER (metric = 'average_precision') AS average_precision,
    any_value(value) FILTER (metric = 'auc') AS auc,
    any_value(value) FILTER (metric = 'precision') AS "precision",
    any_value(value) FILTER (metric = 'recall') AS recall
FROM metrics
WHERE run = $run AND subject IS NOT NULL
GROUP BY ALL
ORDER BY documents DESC, label
LIMIT $limit
