-- Uses: stored.word_groups
CREATE OR REPLACE VIEW word_groups AS
FROM stored.word_groups;

COMMENT ON VIEW word_groups IS 'One row per word in each group of related words.';
