-- One row per annotation set and document that it covers, with or without mentions.
CREATE TABLE shape.annotated_documents (
    annotation_set VARCHAR,  -- Name of the set.
    doc_id VARCHAR,  -- The document's identifier.
    ontology VARCHAR,  -- The set's own ontology file, if it came with one.
    n_mentions INTEGER,  -- Its distinct mentions in the document.
    iob_dropped INTEGER,  -- Those missing from iob_tags, because a longer one overlaps them.
    iob_discontinuous INTEGER,  -- Those in iob_tags that have a gap.
    iob_widened INTEGER  -- Those that cover part of a token, and in iob_tags take all of it.
);
