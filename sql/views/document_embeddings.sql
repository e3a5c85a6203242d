-- Uses: stored.document_embeddings
CREATE OR REPLACE VIEW document_embeddings AS
FROM stored.document_embeddings;

COMMENT ON VIEW document_embeddings IS 'One row per run and document.';
