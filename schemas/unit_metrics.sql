-- One row per run, metric and unit, for runs whose units are not the subjects of their metrics.
CREATE TABLE shape.unit_metrics (
    run VARCHAR,  -- The run's name.
    metric VARCHAR,  -- What was measured.
    subject VARCHAR,  -- The set of word groups or annotations that the unit belongs to, if any.
    unit VARCHAR,  -- A trait, a word group, a set of word pairs, a document, or a block of test sentences.
    value DOUBLE  -- The metric on that unit alone.
);
