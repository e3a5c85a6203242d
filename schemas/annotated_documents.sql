CREATE TABLE shape.annotated_documents (
    annotation_set VARCHAR,
    doc_id VARCHAR,
    ontology VARCHAR,
    n_mentions INTEGER,
    iob_dropped INTEGER,
    iob_discontinuous INTEGER,
    iob_widened INTEGER
);

COMMENT ON TABLE shape.annotated_documents IS
    'One row per annotation set and document that it covers, with or without mentions.';
COMMENT ON COLUMN shape.annotated_documents.annotation_set IS 'Name of the set.';
COMMENT ON COLUMN shape.annotated_documents.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.annotated_documents.ontology IS 'The set''s own ontology file, if it came with one.';
COMMENT ON COLUMN shape.annotated_documents.n_mentions IS 'Its distinct mentions in the document.';
COMMENT ON COLUMN shape.annotated_documents.iob_dropped IS
    'Those missing from iob_tags, because a longer one overlaps them.';
COMMENT ON COLUMN shape.annotated_documents.iob_discontinuous IS 'Those in iob_tags that have a gap.';
COMMENT ON COLUMN shape.annotated_documents.iob_widened IS
    'Those that cover part of a token, and in iob_tags take all of it.';
