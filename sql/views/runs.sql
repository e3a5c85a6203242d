-- One row per job: finished, running, failed or interrupted.
CREATE OR REPLACE VIEW runs AS
SELECT * EXCLUDE (fingerprint, dependencies) FROM meta.runs;
