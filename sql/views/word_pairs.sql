-- Uses: stored.word_pairs
CREATE OR REPLACE VIEW word_pairs AS
FROM stored.word_pairs;

COMMENT ON VIEW word_pairs IS 'One row per pair in each set of word similarity judgements.';
