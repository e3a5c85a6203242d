-- One row per kind of error and annotation set.
SELECT error, annotation_set, count(*) AS mentions
FROM mention_errors
WHERE run = $run
GROUP BY ALL
ORDER BY mentions DESC, error, annotation_set
LIMIT 30
