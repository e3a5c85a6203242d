CREATE TABLE shape.mentions (
    run VARCHAR,
    doc_id VARCHAR,
    concept_id VARCHAR,
    text VARCHAR,
    spans STRUCT(start_char INTEGER, end_char INTEGER)[],
    sentence INTEGER,
    score FLOAT,
    seen_in_training BOOLEAN
);

COMMENT ON TABLE shape.mentions IS 'One row per run and predicted mention.';
COMMENT ON COLUMN shape.mentions.run IS 'The run''s name.';
COMMENT ON COLUMN shape.mentions.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.mentions.concept_id IS 'Such as GO:0008150.';
COMMENT ON COLUMN shape.mentions.text IS 'The text covered, with " ... " at each gap.';
COMMENT ON COLUMN shape.mentions.spans IS 'Its fragments, in order.';
COMMENT ON COLUMN shape.mentions.sentence IS 'The sentence that it starts in, as in sentences.';
COMMENT ON COLUMN shape.mentions.score IS 'The model''s confidence, from 0 to 1.';
COMMENT ON COLUMN shape.mentions.seen_in_training IS 'Whether the training annotations had this concept.';
