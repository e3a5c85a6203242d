-- Uses: stored.builtin_subset
CREATE OR REPLACE VIEW pathogen_corpus AS
FROM stored.builtin_subset('pathogen_corpus');

COMMENT ON VIEW pathogen_corpus IS
    'The articles of all_corpus on bacterial infection. subset_descriptors lists its MeSH descriptors.';
