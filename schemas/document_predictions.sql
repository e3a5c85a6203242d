CREATE TABLE shape.document_predictions (
    run VARCHAR,
    doc_id VARCHAR,
    label VARCHAR,
    probability DOUBLE,
    fold INTEGER,
    truth BOOLEAN
);

COMMENT ON TABLE shape.document_predictions IS 'One row per run, document and label that a classifier can give.';
COMMENT ON COLUMN shape.document_predictions.run IS 'The run''s name.';
COMMENT ON COLUMN shape.document_predictions.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.document_predictions.label IS
    'A class, as the training labels most often spell it. Of a yes-or-no column, only the positive one.';
COMMENT ON COLUMN shape.document_predictions.probability IS 'The calibrated probability that the document has the label.';
COMMENT ON COLUMN shape.document_predictions.fold IS
    'For a training example or a copy of one, the fold, from 1, that was held out to score it. Otherwise null.';
COMMENT ON COLUMN shape.document_predictions.truth IS
    'Whether the document had this label in training. Null if it was not a training example.';
