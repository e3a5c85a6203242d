-- One row per document that a run read.
CREATE TABLE shape.run_inputs (
    run VARCHAR,  -- The run's name.
    doc_id VARCHAR,  -- The document's identifier.
    digest UBIGINT  -- Hash of the document's text when it was read.
);
