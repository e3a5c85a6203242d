-- Uses: meta.runs
CREATE OR REPLACE VIEW runs AS
SELECT * EXCLUDE (fingerprint, dependencies) FROM meta.runs;

COMMENT ON VIEW runs IS 'One row per job: finished, running, failed or interrupted.';
