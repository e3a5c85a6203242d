-- Measure a run, into metrics, and return its name.
CREATE OR REPLACE MACRO evaluate(run_name, settings := NULL) AS stored.no_job('evaluate');
