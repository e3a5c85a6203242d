-- One row per run and term.
CREATE OR REPLACE VIEW embeddings AS
FROM stored.embeddings;
