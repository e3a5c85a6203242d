-- The articles of all_corpus on bacterial infection. subset_descriptors lists its MeSH descriptors.
CREATE OR REPLACE VIEW pathogen_corpus AS
FROM stored.builtin_subset('pathogen_corpus');
