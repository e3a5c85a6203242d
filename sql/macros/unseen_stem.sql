-- Usage: unseen_stem(word)
CREATE OR REPLACE MACRO unseen_stem(word) AS NULL::VARCHAR;

COMMENT ON MACRO unseen_stem IS
    'The stem of a word that a thesis run never saw. Null here; biowarehouse''s own connections supply the stemmer.';
