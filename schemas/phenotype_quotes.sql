-- One row per run and sentence that drove a prediction, as the run read it, should its document change.
CREATE TABLE shape.phenotype_quotes (
    run VARCHAR,  -- The run's name.
    doc_id VARCHAR,  -- The document's identifier.
    sentence INTEGER,  -- Number of the sentence in its document, from 0.
    text VARCHAR  -- The sentence.
);
