-- Uses: stored.run_refusal
CREATE OR REPLACE MACRO stored.vectors_refusal(run_name) AS TABLE
FROM stored.run_refusal(run_name, 'embeddings', 'word vectors', 'No run has any: train word2vec, or ingest vectors.');

COMMENT ON MACRO TABLE stored.vectors_refusal IS 'Raises an error unless a run has word vectors. Never returns a row.';
