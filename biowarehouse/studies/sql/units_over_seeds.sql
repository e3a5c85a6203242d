-- One row per metric, unit and combination of the axes other than seed, with the mean value over the seeds.
SELECT * EXCLUDE (run, seed, value), min(run) AS run, avg(value) AS value
FROM units
GROUP BY ALL;
