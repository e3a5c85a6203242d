CREATE TABLE shape.mention_errors (
    run VARCHAR,
    annotation_set VARCHAR,
    doc_id VARCHAR,
    sentence INTEGER,
    error VARCHAR,
    gold_concept_id VARCHAR,
    gold_text VARCHAR,
    gold_spans STRUCT(start_char INTEGER, end_char INTEGER)[],
    predicted_concept_id VARCHAR,
    predicted_text VARCHAR,
    predicted_spans STRUCT(start_char INTEGER, end_char INTEGER)[],
    similarity DOUBLE,
    seen_in_training BOOLEAN,
    context VARCHAR,
    rank VARCHAR
);

COMMENT ON TABLE shape.mention_errors IS
    'One row per gold or predicted mention that an evaluation found wrong; a pair of them shares a row.';
COMMENT ON COLUMN shape.mention_errors.run IS 'The run''s name.';
COMMENT ON COLUMN shape.mention_errors.annotation_set IS 'The set that it was scored against.';
COMMENT ON COLUMN shape.mention_errors.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.mention_errors.sentence IS 'Number of the sentence in its document, from 0.';
COMMENT ON COLUMN shape.mention_errors.error IS
    'One of missed, spurious, wrong span, wrong concept, and wrong span and concept.';
COMMENT ON COLUMN shape.mention_errors.gold_concept_id IS 'The annotated concept; null if the mention is spurious.';
COMMENT ON COLUMN shape.mention_errors.gold_text IS 'The annotated text.';
COMMENT ON COLUMN shape.mention_errors.gold_spans IS 'The annotated fragments.';
COMMENT ON COLUMN shape.mention_errors.predicted_concept_id IS 'The predicted concept; null if the mention was missed.';
COMMENT ON COLUMN shape.mention_errors.predicted_text IS 'The predicted text.';
COMMENT ON COLUMN shape.mention_errors.predicted_spans IS 'The predicted fragments.';
COMMENT ON COLUMN shape.mention_errors.similarity IS 'The credit that craft_f1 gives the pair, from 0 to 1.';
COMMENT ON COLUMN shape.mention_errors.seen_in_training IS
    'Whether training had the gold concept, or else the predicted one; null if unknown.';
COMMENT ON COLUMN shape.mention_errors.context IS 'The text of the sentence.';
COMMENT ON COLUMN shape.mention_errors.rank IS 'For a run of taxon-finder, one of species, genus and strain.';
