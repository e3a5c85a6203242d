-- The stem of a word that a thesis run never saw. Null here; biowarehouse's own connections supply the stemmer.
CREATE OR REPLACE MACRO unseen_stem(word) AS NULL::VARCHAR;
