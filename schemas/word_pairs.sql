CREATE TABLE shape.word_pairs (
    pair_set VARCHAR,
    word1 VARCHAR,
    word2 VARCHAR,
    score DOUBLE
);

COMMENT ON TABLE shape.word_pairs IS 'One row per pair in each set of word similarity judgements.';
COMMENT ON COLUMN shape.word_pairs.pair_set IS 'Name of the set.';
COMMENT ON COLUMN shape.word_pairs.word1 IS 'A word or phrase.';
COMMENT ON COLUMN shape.word_pairs.word2 IS 'Another.';
COMMENT ON COLUMN shape.word_pairs.score IS 'Their judged similarity.';
