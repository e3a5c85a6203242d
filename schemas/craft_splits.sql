-- One row per CRAFT article.
CREATE TABLE shape.craft_splits (
    doc_id VARCHAR,  -- The document's identifier.
    pmid BIGINT,  -- PubMed identifier.
    split VARCHAR  -- One of train, dev and test.
);
