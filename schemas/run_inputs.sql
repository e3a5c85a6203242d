CREATE TABLE shape.run_inputs (
    run VARCHAR,
    doc_id VARCHAR,
    digest UBIGINT
);

COMMENT ON TABLE shape.run_inputs IS 'One row per document that a run read.';
COMMENT ON COLUMN shape.run_inputs.run IS 'The run''s name.';
COMMENT ON COLUMN shape.run_inputs.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.run_inputs.digest IS 'Hash of the document''s text when it was read.';
