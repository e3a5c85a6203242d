-- The mean vector of a text's terms. Null if none has a vector.
CREATE OR REPLACE MACRO embed(run_name, phrase) AS (
    WITH terms AS (FROM run_terms(run_name, phrase))
    SELECT list_transform(
        list_reduce(vectors, lambda total, next: list_transform(total, lambda x, i: x + next[i])),
        lambda x: (x / len(vectors))::FLOAT
    )
    FROM (SELECT list(vector ORDER BY position) AS vectors FROM stored.embeddings JOIN terms USING (run, rank))
);
