-- Uses: stored.builtin_subset
CREATE OR REPLACE VIEW middle_corpus AS
FROM stored.builtin_subset('middle_corpus');

COMMENT ON VIEW middle_corpus IS
    'The articles of all_corpus on biology, microbiology included. subset_descriptors lists its MeSH descriptors.';
