CREATE TABLE shape.annotations (
    annotation_set VARCHAR,
    doc_id VARCHAR,
    concept_id VARCHAR,
    text VARCHAR,
    spans STRUCT(start_char INTEGER, end_char INTEGER)[],
    mention_type VARCHAR
);

COMMENT ON TABLE shape.annotations IS 'One row per gold mention and concept. Mentions may overlap, and have gaps.';
COMMENT ON COLUMN shape.annotations.annotation_set IS 'Name of the set.';
COMMENT ON COLUMN shape.annotations.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.annotations.concept_id IS
    'As the file gives it, but a bare number gets a prefix; concept_aliases has the current one.';
COMMENT ON COLUMN shape.annotations.text IS 'The text covered, with " ... " at each gap.';
COMMENT ON COLUMN shape.annotations.spans IS 'Its fragments, in order.';
COMMENT ON COLUMN shape.annotations.mention_type IS 'Such as Gene or Habitat; null if the file gives none.';
