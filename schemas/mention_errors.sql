-- One row per gold or predicted mention that an evaluation found wrong; a pair of them shares a row.
CREATE TABLE shape.mention_errors (
    run VARCHAR,  -- The run's name.
    annotation_set VARCHAR,  -- The set that it was scored against.
    doc_id VARCHAR,  -- The document's identifier.
    sentence INTEGER,  -- Number of the sentence in its document, from 0.
    error VARCHAR,  -- One of missed, spurious, wrong span, wrong concept, and wrong span and concept.
    gold_concept_id VARCHAR,  -- The annotated concept; null if the mention is spurious.
    gold_text VARCHAR,  -- The annotated text.
    gold_spans STRUCT(start_char INTEGER, end_char INTEGER)[],  -- The annotated fragments.
    predicted_concept_id VARCHAR,  -- The predicted concept; null if the mention was missed.
    predicted_text VARCHAR,  -- The predicted text.
    predicted_spans STRUCT(start_char INTEGER, end_char INTEGER)[],  -- The predicted fragments.
    similarity DOUBLE,  -- The credit that craft_f1 gives the pair, from 0 to 1.
    seen_in_training BOOLEAN,  -- Whether training had the gold concept, or else the predicted one; null if unknown.
    context VARCHAR  -- The text of the sentence.
);
