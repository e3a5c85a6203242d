CREATE TABLE shape.taxon_mentions (
    run VARCHAR,
    doc_id VARCHAR,
    passage INTEGER,
    sentence INTEGER,
    start_char INTEGER,
    end_char INTEGER,
    text VARCHAR,
    tax_id BIGINT,
    matched_by VARCHAR
);

COMMENT ON TABLE shape.taxon_mentions IS 'One row per run and mention of a taxon.';
COMMENT ON COLUMN shape.taxon_mentions.run IS 'The run''s name.';
COMMENT ON COLUMN shape.taxon_mentions.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.taxon_mentions.passage IS 'As in passages.';
COMMENT ON COLUMN shape.taxon_mentions.sentence IS 'As in sentences.';
COMMENT ON COLUMN shape.taxon_mentions.start_char IS 'Code points from the document''s start.';
COMMENT ON COLUMN shape.taxon_mentions.end_char IS 'Where it ends, exclusive.';
COMMENT ON COLUMN shape.taxon_mentions.text IS 'The mention as written.';
COMMENT ON COLUMN shape.taxon_mentions.tax_id IS 'The taxon.';
COMMENT ON COLUMN shape.taxon_mentions.matched_by IS 'One of name, synonym and abbreviation.';
