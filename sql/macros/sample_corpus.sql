-- A seeded sample of n documents from a view. With one seed, a smaller sample lies within a larger.
CREATE OR REPLACE MACRO sample_corpus(view_name, n, seed := 1) AS TABLE
FROM query_table(view_name)
QUALIFY n IS NULL OR dense_rank() OVER (ORDER BY md5(seed || ':' || doc_id)) <= n;
