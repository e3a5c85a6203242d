-- One row per run and mention of a taxon.
CREATE TABLE shape.taxon_mentions (
    run VARCHAR,  -- The run's name.
    doc_id VARCHAR,  -- The document's identifier.
    passage INTEGER,  -- As in passages.
    sentence INTEGER,  -- As in sentences.
    start_char INTEGER,  -- Code points from the document's start.
    end_char INTEGER,  -- Where it ends, exclusive.
    text VARCHAR,  -- The mention as written.
    tax_id BIGINT,  -- The taxon.
    matched_by VARCHAR  -- One of name, synonym and abbreviation.
);
