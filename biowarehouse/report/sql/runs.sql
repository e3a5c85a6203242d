-- One row per run, the newest first, with its headline figures, losses and own views.
WITH shown AS (SELECT run FROM runs),
$labels,
headlines AS (
    SELECT run, metric, subject, split, value, list_position(
        ['mean_auc', 'mean_average_precision', 'craft_f1', 'exact_f1', 'token_f1', 'group_auc', 'spearman'], metric
    ) AS place
    FROM metrics
    WHERE fold IS NULL AND epoch IS NULL AND value IS NOT NULL
    -- A run with none of those metrics, such as one of a user's own model, is shown with those that it has.
    QUALIFY place IS NOT NULL OR count(place) OVER (PARTITION BY run) = 0
),
scores AS (
    -- A figure for several annotation sets together, whose subject has commas, comes before each set's own.
    SELECT run, list({metric: metric, subject: subject, split: split, value: value}
        ORDER BY place, contains(subject, ',') DESC, subject, metric)[:6] AS scores
    FROM headlines
    GROUP BY run
),
losses AS (
    SELECT run, list(value ORDER BY epoch) AS losses
    FROM metrics
    WHERE metric = 'loss' AND split = 'train' AND epoch IS NOT NULL
    GROUP BY run
),
own_views AS (
    -- The results of `apply` and of a user's own model, which no other section of the report shows.
    SELECT
        substr(owner, length('run:') + 1) AS run,
        substr(table_name, length('user:') + 1) AS name,
        sum(n_rows) AS n_rows
    FROM meta.parts
    WHERE starts_with(owner, 'run:') AND starts_with(table_name, 'user:')
    GROUP BY owner, table_name
),
outputs AS (
    SELECT run, list({name: name, n_rows: n_rows} ORDER BY name) AS outputs FROM own_views GROUP BY run
)
SELECT run, label, runs.model, trained_run, view_name, view_filter, status, reason, stale, started, seconds,
    n_documents, settings, scores, losses, outputs
FROM runs JOIN labels USING (run) LEFT JOIN scores USING (run) LEFT JOIN losses USING (run)
    LEFT JOIN outputs USING (run)
ORDER BY started DESC, run
