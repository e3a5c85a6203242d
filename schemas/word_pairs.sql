-- One row per pair in each set of word similarity judgements.
CREATE TABLE shape.word_pairs (
    pair_set VARCHAR,  -- Name of the set.
    word1 VARCHAR,  -- A word or phrase.
    word2 VARCHAR,  -- Another.
    score DOUBLE  -- Their judged similarity.
);
