-- Uses: stored.builtin_subset
CREATE OR REPLACE VIEW respiration_corpus AS
FROM stored.builtin_subset('respiration_corpus');

COMMENT ON VIEW respiration_corpus IS
    'The articles of all_corpus on aerobic and anaerobic life. subset_descriptors lists its MeSH descriptors.';
