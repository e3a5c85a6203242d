-- One row per run whose saved model is in an older format than $format_version.
SELECT DISTINCT run, model, settings, format
FROM meta.runs JOIN meta.parts ON owner = 'run:' || run
WHERE table_name = 'models' AND format < $format_version
ORDER BY run
