CREATE TABLE shape.unit_metrics (
    run VARCHAR,
    metric VARCHAR,
    subject VARCHAR,
    unit VARCHAR,
    value DOUBLE
);

COMMENT ON TABLE shape.unit_metrics IS
    'One row per run, metric and unit, for runs whose units are not the subjects of their metrics.';
COMMENT ON COLUMN shape.unit_metrics.run IS 'The run''s name.';
COMMENT ON COLUMN shape.unit_metrics.metric IS 'What was measured.';
COMMENT ON COLUMN shape.unit_metrics.subject IS
    'The set of word groups or annotations that the unit belongs to, if any.';
COMMENT ON COLUMN shape.unit_metrics.unit IS
    'A trait, a word group, a set of word pairs, a document, or a block of test sentences.';
COMMENT ON COLUMN shape.unit_metrics.value IS 'The metric on that unit alone.';
