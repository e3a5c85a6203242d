-- One row per cell of a study's grid that has a finished run.
CREATE TABLE shape.study_runs (
    study VARCHAR,  -- The study's name.
    run VARCHAR,  -- The run's name. One run may serve several cells and studies.
    role VARCHAR,  -- The block of the grid that the cell comes from.
    factors MAP(VARCHAR, VARCHAR)  -- The cell's place on each of that block's axes.
);
