-- One row per run and document.
CREATE TABLE shape.document_embeddings (
    run VARCHAR,  -- The run's name.
    doc_id VARCHAR,  -- The document's identifier.
    vector FLOAT[]  -- Its words' vectors, pooled.
);
