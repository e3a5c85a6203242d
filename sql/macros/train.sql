-- Usage: train(view_name, model := 'word2vec', settings := NULL)
-- Uses: stored.no_job
CREATE OR REPLACE MACRO train(view_name, model := 'word2vec', settings := NULL) AS stored.no_job('train');

COMMENT ON MACRO train IS 'Train a model on a view and return the run''s name. Settings may include name and where.';
