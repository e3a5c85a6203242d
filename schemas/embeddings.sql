CREATE TABLE shape.embeddings (
    run VARCHAR,
    rank INTEGER,
    word VARCHAR,
    form VARCHAR,
    count BIGINT,
    spellings VARCHAR[],
    vector FLOAT[]
);

COMMENT ON TABLE shape.embeddings IS 'One row per run and term.';
COMMENT ON COLUMN shape.embeddings.run IS 'The run''s name.';
COMMENT ON COLUMN shape.embeddings.rank IS '0 for the most frequent term, or the first of an ingested file.';
COMMENT ON COLUMN shape.embeddings.word IS 'The term, as the run''s profile makes it.';
COMMENT ON COLUMN shape.embeddings.form IS 'Its commonest spelling in the corpus.';
COMMENT ON COLUMN shape.embeddings.count IS 'Occurrences in the corpus; null for ingested vectors.';
COMMENT ON COLUMN shape.embeddings.spellings IS 'Every spelling that looks it up.';
COMMENT ON COLUMN shape.embeddings.vector IS 'Its vector, not normalised.';
