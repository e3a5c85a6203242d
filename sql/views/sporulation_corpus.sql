-- Uses: stored.builtin_subset
CREATE OR REPLACE VIEW sporulation_corpus AS
FROM stored.builtin_subset('sporulation_corpus');

COMMENT ON VIEW sporulation_corpus IS
    'The articles of all_corpus on spores and the bacteria that form them. subset_descriptors lists its MeSH descriptors.';
