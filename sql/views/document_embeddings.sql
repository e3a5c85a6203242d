-- One row per run and document.
CREATE OR REPLACE VIEW document_embeddings AS
FROM stored.document_embeddings;
