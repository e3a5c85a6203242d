-- One row per token of CRAFT's treebank, whose tokens are not those of the tokens table.
CREATE TABLE shape.pos_tags (
    doc_id VARCHAR,  -- The document's identifier.
    start_char INTEGER,  -- Code points from the document's start.
    end_char INTEGER,  -- Where it ends, exclusive.
    tag VARCHAR  -- Its Penn Treebank part of speech.
);
