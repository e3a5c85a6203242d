-- Uses: articles
CREATE OR REPLACE VIEW all_corpus AS
FROM articles WHERE NOT retracted;

COMMENT ON VIEW all_corpus IS 'Every article that has not been retracted.';
