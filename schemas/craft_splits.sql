CREATE TABLE shape.craft_splits (
    doc_id VARCHAR,
    pmid BIGINT,
    split VARCHAR
);

COMMENT ON TABLE shape.craft_splits IS 'One row per CRAFT article.';
COMMENT ON COLUMN shape.craft_splits.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.craft_splits.pmid IS 'PubMed identifier.';
COMMENT ON COLUMN shape.craft_splits.split IS 'One of train, dev and test.';
