-- The articles of all_corpus on aerobic and anaerobic life. subset_descriptors lists its MeSH descriptors.
CREATE OR REPLACE VIEW respiration_corpus AS
FROM stored.builtin_subset('respiration_corpus');
