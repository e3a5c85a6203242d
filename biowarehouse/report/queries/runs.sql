WITH shown AS (SELECT run FROM runs),
$labels,
headlines AS (
    SELECT run, metric, subject, split, value, list_position(
        ['mean_auc', 'mean_average_precision', 'craft_f1', 'exact_f1', 'token_f1', 'group_auc', 'spearman'], metric
    ) AS place
    FROM metrics
    WHERE fold IS NULL AND epoch IS NULL AND value IS NOT NULL AND place IS NOT NULL
),
scores AS (
    -- A figure for several annotation sets together, whose subject has commas, comes before each set's own.
    SELECT run, list({metric: metric, subject: subject, split: split, value: value}
        ORDER BY place, contains(subject, ',') DESC, subject)[:6] AS scores
    FROM headlines
    GROUP BY run
),
losses AS (
    SELECT run, list(value ORDER BY epoch) AS losses
    FROM metrics
    WHERE metric = 'loss' AND split = 'train' AND epoch IS NOT NULL
    GROUP BY run
)
SELECT run, label, runs.model, trained_run, view_name, view_filter, status, reason, stale, started, seconds,
    n_documents, settings, scores, losses
FROM runs JOIN labels USING (run) LEFT JOIN scores USING (run) LEFT JOIN losses USING (run)
ORDER BY started DESC, run
