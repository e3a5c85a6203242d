CREATE TABLE shape.pos_tags (
    doc_id VARCHAR,
    start_char INTEGER,
    end_char INTEGER,
    tag VARCHAR
);

COMMENT ON TABLE shape.pos_tags IS
    'One row per token of CRAFT''s treebank, whose tokens are not those of the tokens table.';
COMMENT ON COLUMN shape.pos_tags.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.pos_tags.start_char IS 'Code points from the document''s start.';
COMMENT ON COLUMN shape.pos_tags.end_char IS 'Where it ends, exclusive.';
COMMENT ON COLUMN shape.pos_tags.tag IS 'Its Penn Treebank part of speech.';
