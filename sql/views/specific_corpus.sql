-- The articles of all_corpus on microbiology. subset_descriptors lists its MeSH descriptors.
CREATE OR REPLACE VIEW specific_corpus AS
FROM stored.builtin_subset('specific_corpus');
