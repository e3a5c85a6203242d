SELECT run, model, value AS $metric, coverage
FROM metrics JOIN runs USING (run)
LEFT JOIN (SELECT run, subject, value AS coverage FROM metrics WHERE metric = 'coverage') USING (run, subject)
WHERE metric = $metric AND subject = $subject AND value IS NOT NULL
ORDER BY value DESC, run
LIMIT $limit
