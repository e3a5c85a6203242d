-- One row per run, with its score on one set of words.
WITH shown AS (
    SELECT run, value, coverage
    FROM metrics
    LEFT JOIN (SELECT run, subject, value AS coverage FROM metrics WHERE metric = 'coverage') USING (run, subject)
    WHERE metric = $metric AND subject = $subject AND value IS NOT NULL
    ORDER BY value DESC, run
    LIMIT $limit
),
$labels
SELECT label, run, model, value AS $metric, coverage
FROM shown JOIN labels USING (run)
ORDER BY value DESC, run
