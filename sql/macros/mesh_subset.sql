-- Usage: mesh_subset(terms, major_only := false, n := NULL, seed := 1)
-- Uses: all_corpus, mesh_lookup, sample_corpus, stored.indexed_under
CREATE OR REPLACE MACRO mesh_subset(terms, major_only := false, n := NULL, seed := 1) AS TABLE
WITH chosen AS (
    -- As in stored.builtin_subset. With the roots outside the subquery, even a count would read every column.
    FROM all_corpus WHERE (doc_id IN (
        WITH chosen_roots AS MATERIALIZED (SELECT coalesce(ui, name) AS root FROM mesh_lookup(terms))
        FROM stored.indexed_under('chosen_roots', major_only)
    )) IS TRUE
)
FROM sample_corpus('chosen', n, seed);

COMMENT ON MACRO TABLE mesh_subset IS
    'The articles of all_corpus under any of the MeSH terms or their descendants; n of them, if n is given.';
