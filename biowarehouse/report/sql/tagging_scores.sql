-- One row per run and split, with its scores on one annotation set.
WITH shown AS (
    SELECT
        run,
        split,
        any_value(value) FILTER (metric = 'craft_f1') AS craft_f1,
        any_value(value) FILTER (metric = 'craft_f1_low') AS low,
        any_value(value) FILTER (metric = 'craft_f1_high') AS high,
        any_value(value) FILTER (metric = 'craft_precision') AS precision,
        any_value(value) FILTER (metric = 'craft_recall') AS recall,
        any_value(value) FILTER (metric = 'n_documents')::INTEGER AS documents
    FROM metrics
    WHERE subject = $subject AND epoch IS NULL
    GROUP BY run, split
    HAVING craft_f1 IS NOT NULL
    ORDER BY split = 'train', craft_f1 DESC, run
    LIMIT $limit
),
$labels
SELECT label, shown.*
FROM shown JOIN labels USING (run)
ORDER BY split = 'train', craft_f1 DESC, run
