-- One row per measurement of a run.
CREATE TABLE shape.metrics (
    run VARCHAR,  -- The run's name.
    metric VARCHAR,  -- What was measured.
    subject VARCHAR,  -- What it was measured on, such as a set of word pairs.
    split VARCHAR,  -- Which data it was measured on, such as train, validation, cross-validation or test.
    fold INTEGER,  -- The cross-validation fold; null for a figure over all the data.
    epoch INTEGER,  -- For a figure taken during training, the epoch, from 1.
    value DOUBLE  -- Null where the metric is undefined.
);
