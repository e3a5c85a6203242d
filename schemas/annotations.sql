-- One row per gold mention and concept. Mentions may overlap, and have gaps.
CREATE TABLE shape.annotations (
    annotation_set VARCHAR,  -- Name of the set.
    doc_id VARCHAR,  -- The document's identifier.
    concept_id VARCHAR,  -- As the file gives it, but a bare number gets a prefix; concept_aliases has the current one.
    text VARCHAR,  -- The text covered, with " ... " at each gap.
    spans STRUCT(start_char INTEGER, end_char INTEGER)[],  -- Its fragments, in order.
    mention_type VARCHAR  -- Such as Gene or Habitat; null if the file gives none.
);
