CREATE TABLE shape.study_runs (
    study VARCHAR,
    run VARCHAR,
    role VARCHAR,
    factors MAP(VARCHAR, VARCHAR)
);

COMMENT ON TABLE shape.study_runs IS 'One row per cell of a study''s grid that has a finished run.';
COMMENT ON COLUMN shape.study_runs.study IS 'The study''s name.';
COMMENT ON COLUMN shape.study_runs.run IS 'The run''s name. One run may serve several cells and studies.';
COMMENT ON COLUMN shape.study_runs.role IS 'The block of the grid that the cell comes from.';
COMMENT ON COLUMN shape.study_runs.factors IS 'The cell''s place on each of that block''s axes.';
