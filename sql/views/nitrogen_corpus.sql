-- Uses: stored.builtin_subset
CREATE OR REPLACE VIEW nitrogen_corpus AS
FROM stored.builtin_subset('nitrogen_corpus');

COMMENT ON VIEW nitrogen_corpus IS
    'The articles of all_corpus on nitrogen fixation and symbiosis. subset_descriptors lists its MeSH descriptors.';
