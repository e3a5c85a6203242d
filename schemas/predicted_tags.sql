-- One row per run, token and rank: a neural tagger's two most probable tags.
CREATE TABLE shape.predicted_tags (
    run VARCHAR,  -- The run's name.
    doc_id VARCHAR,  -- The document's identifier.
    sentence INTEGER,  -- Number of the sentence in its document, from 0.
    position INTEGER,  -- Number of the word in its sentence, from 0.
    word VARCHAR,  -- The word as written.
    rank INTEGER,  -- 1 for the most probable tag, and 2 for the next.
    tag VARCHAR,  -- O, or B- or I- and a concept's identifier.
    probability FLOAT  -- The tag's probability, by the model.
);
