-- One row per annotation set and token whose IOB tag is not O.
CREATE TABLE shape.inside_tags (
    annotation_set VARCHAR,  -- Name of the set.
    doc_id VARCHAR,  -- The document's identifier.
    sentence INTEGER,  -- As in tokens.
    position INTEGER,  -- As in tokens.
    tag VARCHAR  -- O, or B- or I- and a concept.
);
