CREATE TABLE shape.phenotype_quotes (
    run VARCHAR,
    doc_id VARCHAR,
    sentence INTEGER,
    text VARCHAR
);

COMMENT ON TABLE shape.phenotype_quotes IS
    'One row per run and sentence that drove a prediction, as the run read it, should its document change.';
COMMENT ON COLUMN shape.phenotype_quotes.run IS 'The run''s name.';
COMMENT ON COLUMN shape.phenotype_quotes.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.phenotype_quotes.sentence IS 'Number of the sentence in its document, from 0.';
COMMENT ON COLUMN shape.phenotype_quotes.text IS 'The sentence.';
