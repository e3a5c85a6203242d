-- The articles of all_corpus under any of the MeSH terms or their descendants; n of them, if n is given.
CREATE OR REPLACE MACRO mesh_subset(terms, major_only := false, n := NULL, seed := 1) AS TABLE
WITH roots AS MATERIALIZED (
    SELECT coalesce(ui, name) AS root FROM mesh_lookup(terms)
),
wanted AS (
    SELECT ui FROM (SELECT ui, unnest(ancestors) AS root FROM stored.mesh) SEMI JOIN roots USING (root)
),
indexed AS (
    SELECT doc_id FROM mesh_headings SEMI JOIN wanted USING (ui) WHERE major OR NOT major_only
    UNION ALL
    SELECT doc_id FROM (SELECT doc_id, unnest(supplements) AS root FROM stored.indexing) SEMI JOIN roots USING (root)
),
chosen AS (
    FROM all_corpus SEMI JOIN indexed USING (doc_id)
)
FROM sample_corpus('chosen', n, seed);
