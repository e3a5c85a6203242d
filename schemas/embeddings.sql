-- One row per run and term.
CREATE TABLE shape.embeddings (
    run VARCHAR,  -- The run's name.
    rank INTEGER,  -- 0 for the most frequent term, or the first of an ingested file.
    word VARCHAR,  -- The term, as the run's profile makes it.
    form VARCHAR,  -- Its commonest spelling in the corpus.
    count BIGINT,  -- Occurrences in the corpus; null for ingested vectors.
    spellings VARCHAR[],  -- Every spelling that looks it up.
    vector FLOAT[]  -- Its vector, not normalised.
);
