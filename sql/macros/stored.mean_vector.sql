-- Uses: stored.embeddings, stored.terms_of
CREATE OR REPLACE MACRO stored.mean_vector(run_name, phrase) AS TABLE
WITH terms AS (FROM stored.terms_of(run_name, phrase))
SELECT ranks, list_transform(
    list_reduce(vectors, lambda total, next: list_transform(total, lambda x, i: x + next[i])),
    lambda x: (x / len(vectors))::FLOAT
) AS mean
FROM (
    SELECT list(rank) AS ranks, list(vector ORDER BY position) AS vectors
    FROM stored.embeddings JOIN terms USING (run, rank)
);

COMMENT ON MACRO TABLE stored.mean_vector IS
    'One row: the ranks of a text''s terms in a run, and the mean of their vectors. Both are null if it has none.';
