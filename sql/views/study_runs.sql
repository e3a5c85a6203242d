-- Uses: stored.study_runs
CREATE OR REPLACE VIEW study_runs AS
FROM stored.study_runs;

COMMENT ON VIEW study_runs IS 'One row per cell of a study''s grid that has a finished run.';
