-- Usage: sample_corpus(view_name, n, seed := 1)
CREATE OR REPLACE MACRO sample_corpus(view_name, n, seed := 1) AS TABLE
FROM query_table(view_name)
QUALIFY n IS NULL OR dense_rank() OVER (ORDER BY md5(seed || ':' || doc_id)) <= CASE
    WHEN n < 0 OR (n > 0 AND n < 1) THEN error(format('Cannot sample {} documents. Give their number, such as 10.', n))
    WHEN seed IS NULL THEN error('The seed of a sample cannot be null. Give a number, such as 1.')
    ELSE n
END;

COMMENT ON MACRO TABLE sample_corpus IS
    'A seeded sample of n documents from a view. With one seed, a smaller sample lies within a larger.';
