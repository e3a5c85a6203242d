-- One row per word in each group of related words.
CREATE OR REPLACE VIEW word_groups AS
FROM stored.word_groups;
