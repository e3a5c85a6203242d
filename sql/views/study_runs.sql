-- One row per cell of a study's grid that has a finished run.
CREATE OR REPLACE VIEW study_runs AS
FROM stored.study_runs;
