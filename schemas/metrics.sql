CREATE TABLE shape.metrics (
    run VARCHAR,
    metric VARCHAR,
    subject VARCHAR,
    split VARCHAR,
    fold INTEGER,
    epoch INTEGER,
    value DOUBLE
);

COMMENT ON TABLE shape.metrics IS 'One row per measurement of a run.';
COMMENT ON COLUMN shape.metrics.run IS 'The run''s name.';
COMMENT ON COLUMN shape.metrics.metric IS 'What was measured.';
COMMENT ON COLUMN shape.metrics.subject IS 'What it was measured on, such as a set of word pairs.';
COMMENT ON COLUMN shape.metrics.split IS
    'Which data it was measured on, such as train, validation, cross-validation or test.';
COMMENT ON COLUMN shape.metrics.fold IS 'The cross-validation fold; null for a figure over all the data.';
COMMENT ON COLUMN shape.metrics.epoch IS 'For a figure taken during training, the epoch, from 1.';
COMMENT ON COLUMN shape.metrics.value IS 'Null where the metric is undefined.';
