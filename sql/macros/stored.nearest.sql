-- The k terms nearest to the one row (wanted, ranks, direction) of a relation, other than those in ranks.
CREATE OR REPLACE MACRO stored.nearest(target, k) AS TABLE
WITH best AS (
    SELECT run, rank, list_cosine_similarity(vector, direction) AS similarity
    FROM stored.embeddings JOIN query_table(target) ON run = wanted
    WHERE NOT list_contains(ranks, rank)
    ORDER BY nullif(similarity, 'NaN') DESC, rank  -- A vector of zeros is like no other.
    LIMIT k
)
SELECT word, form, similarity, count FROM stored.embeddings JOIN best USING (run, rank) WHERE NOT isnan(similarity)
-- Never a row: it makes sure that the target is computed, and its errors raised, even if the join finds nothing.
UNION ALL SELECT NULL, NULL, NULL, NULL FROM query_table(target) WHERE direction IS NULL
ORDER BY similarity DESC;
