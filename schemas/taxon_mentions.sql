CREATE TABLE shape.taxon_mentions (
    run VARCHAR,
    doc_id VARCHAR,
    passage INTEGER,
    sentence INTEGER,
    start_char INTEGER,
    end_char INTEGER,
    text VARCHAR,
    tax_id BIGINT,
    matched_by VARCHAR,
    rank VARCHAR,
    unlisted_name VARCHAR
);

COMMENT ON TABLE shape.taxon_mentions IS 'One row per run and mention of a taxon.';
COMMENT ON COLUMN shape.taxon_mentions.run IS 'The run''s name.';
COMMENT ON COLUMN shape.taxon_mentions.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.taxon_mentions.passage IS 'As in passages.';
COMMENT ON COLUMN shape.taxon_mentions.sentence IS 'As in sentences.';
COMMENT ON COLUMN shape.taxon_mentions.start_char IS 'Code points from the document''s start.';
COMMENT ON COLUMN shape.taxon_mentions.end_char IS 'Where it ends, exclusive.';
COMMENT ON COLUMN shape.taxon_mentions.text IS 'The mention as written.';
COMMENT ON COLUMN shape.taxon_mentions.tax_id IS
    'The taxon; for a strain that the taxonomy lacks, its species. Null if the taxonomy lacks the name, or in doubt.';
COMMENT ON COLUMN shape.taxon_mentions.matched_by IS
    'One of name, synonym, common name, acronym, abbreviation, misspelling, designation and pattern.';
COMMENT ON COLUMN shape.taxon_mentions.rank IS
    'The level at which the text names it: species, genus, strain and so on. Null in runs of release 0.2.0.';
COMMENT ON COLUMN shape.taxon_mentions.unlisted_name IS
    'Where tax_id is null, the fullest name that the document gives; for a strain, that of its species.';
