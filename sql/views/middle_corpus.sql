-- The articles of all_corpus on biology, microbiology included. subset_descriptors lists its MeSH descriptors.
CREATE OR REPLACE VIEW middle_corpus AS
FROM stored.builtin_subset('middle_corpus');
