-- One row per run and predicted mention.
CREATE TABLE shape.mentions (
    run VARCHAR,  -- The run's name.
    doc_id VARCHAR,  -- The document's identifier.
    concept_id VARCHAR,  -- Such as GO:0008150.
    text VARCHAR,  -- The text covered, with " ... " at each gap.
    spans STRUCT(start_char INTEGER, end_char INTEGER)[],  -- Its fragments, in order.
    sentence INTEGER,  -- The sentence that it starts in, as in sentences.
    score FLOAT,  -- The model's confidence, from 0 to 1.
    seen_in_training BOOLEAN  -- Whether the training annotations had this concept.
);
