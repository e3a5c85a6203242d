CREATE TABLE shape.inside_tags (
    annotation_set VARCHAR,
    doc_id VARCHAR,
    sentence INTEGER,
    position INTEGER,
    tag VARCHAR
);

COMMENT ON TABLE shape.inside_tags IS 'One row per annotation set and token whose IOB tag is not O.';
COMMENT ON COLUMN shape.inside_tags.annotation_set IS 'Name of the set.';
COMMENT ON COLUMN shape.inside_tags.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.inside_tags.sentence IS 'As in tokens.';
COMMENT ON COLUMN shape.inside_tags.position IS 'As in tokens.';
COMMENT ON COLUMN shape.inside_tags.tag IS 'O, or B- or I- and a concept.';
