CREATE TABLE shape.document_embeddings (
    run VARCHAR,
    doc_id VARCHAR,
    vector FLOAT[]
);

COMMENT ON TABLE shape.document_embeddings IS 'One row per run and document.';
COMMENT ON COLUMN shape.document_embeddings.run IS 'The run''s name.';
COMMENT ON COLUMN shape.document_embeddings.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.document_embeddings.vector IS 'Its words'' vectors, pooled.';
