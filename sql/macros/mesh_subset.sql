-- The articles of all_corpus under any of the MeSH terms or their descendants; n of them, if n is given.
CREATE OR REPLACE MACRO mesh_subset(terms, major_only := false, n := NULL, seed := 1) AS TABLE
WITH chosen_roots AS MATERIALIZED (
    SELECT coalesce(ui, name) AS root FROM mesh_lookup(terms)
),
chosen AS NOT MATERIALIZED (
    FROM stored.indexed_under('chosen_roots', major_only)
)
FROM sample_corpus('chosen', n, seed);
