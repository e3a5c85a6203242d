-- The articles of all_corpus on spores and the bacteria that form them. subset_descriptors lists its MeSH descriptors.
CREATE OR REPLACE VIEW sporulation_corpus AS
FROM stored.builtin_subset('sporulation_corpus');
