-- Usage: evaluate(run_name, settings := NULL)
-- Uses: stored.no_job
CREATE OR REPLACE MACRO evaluate(run_name, settings := NULL) AS stored.no_job('evaluate');

COMMENT ON MACRO evaluate IS 'Measure a run, into metrics, and return its name.';
