-- One row per pair in each set of word similarity judgements.
CREATE OR REPLACE VIEW word_pairs AS
FROM stored.word_pairs;
