-- Every article that has not been retracted.
CREATE OR REPLACE VIEW all_corpus AS
FROM articles WHERE NOT retracted;
