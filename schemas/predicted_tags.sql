CREATE TABLE shape.predicted_tags (
    run VARCHAR,
    doc_id VARCHAR,
    sentence INTEGER,
    position INTEGER,
    word VARCHAR,
    rank INTEGER,
    tag VARCHAR,
    probability FLOAT
);

COMMENT ON TABLE shape.predicted_tags IS 'One row per run, token and rank: a neural tagger''s two most probable tags.';
COMMENT ON COLUMN shape.predicted_tags.run IS 'The run''s name.';
COMMENT ON COLUMN shape.predicted_tags.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.predicted_tags.sentence IS 'Number of the sentence in its document, from 0.';
COMMENT ON COLUMN shape.predicted_tags.position IS 'Number of the word in its sentence, from 0.';
COMMENT ON COLUMN shape.predicted_tags.word IS 'The word as written.';
COMMENT ON COLUMN shape.predicted_tags.rank IS '1 for the most probable tag, and 2 for the next.';
COMMENT ON COLUMN shape.predicted_tags.tag IS 'O, or B- or I- and a concept''s identifier.';
COMMENT ON COLUMN shape.predicted_tags.probability IS 'The tag''s probability, by the model.';
