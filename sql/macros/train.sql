-- Train a model on a view and return the run's name. Settings may include name and where.
CREATE OR REPLACE MACRO train(view_name, model := 'word2vec', settings := NULL) AS stored.no_job('train');
