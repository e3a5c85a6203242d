-- Uses: stored.builtin_subset
CREATE OR REPLACE VIEW specific_corpus AS
FROM stored.builtin_subset('specific_corpus');

COMMENT ON VIEW specific_corpus IS
    'The articles of all_corpus on microbiology. subset_descriptors lists its MeSH descriptors.';
