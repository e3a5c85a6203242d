-- Uses: stored.embeddings
CREATE OR REPLACE VIEW embeddings AS
FROM stored.embeddings;

COMMENT ON VIEW embeddings IS 'One row per run and term.';
