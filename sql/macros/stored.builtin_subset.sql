-- Uses: all_corpus, stored.indexed_under, subset_descriptors
CREATE OR REPLACE MACRO stored.builtin_subset(subset_name) AS TABLE
-- IS TRUE keeps the planner from swapping the join's sides, and so holding all of all_corpus in memory.
FROM all_corpus WHERE (doc_id IN (
    WITH chosen_roots AS (SELECT ui AS root FROM subset_descriptors WHERE subset = subset_name)
    FROM stored.indexed_under('chosen_roots', false)
)) IS TRUE;

COMMENT ON MACRO TABLE stored.builtin_subset IS
    'The articles under a built-in subset''s descriptors. Empty, not partial, while no MeSH is loaded.';
