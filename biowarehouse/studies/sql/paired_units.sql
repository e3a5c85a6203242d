-- One row per run of $others, metric, subject and unit, with its value (a) beside that of $baseline (b).
SELECT a.run, metric, a.subject, unit, a.value AS a, b.value AS b
FROM unit_metrics AS a JOIN unit_metrics AS b USING (metric, unit)
WHERE b.run = $baseline AND list_contains($others, a.run) AND a.subject IS NOT DISTINCT FROM b.subject
    AND coalesce(metric = $metric, true)
ORDER BY list_position($others, a.run), metric, a.subject;
