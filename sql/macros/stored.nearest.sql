-- The k terms nearest to the one row (wanted, ranks, direction) of a relation, other than those in ranks.
CREATE OR REPLACE MACRO stored.nearest(target, k) AS TABLE
FROM (
    SELECT word, form, list_cosine_similarity(vector, direction) AS similarity, count
    FROM stored.embeddings JOIN query_table(target) ON run = wanted
    WHERE NOT list_contains(ranks, rank) AND NOT isnan(similarity)
    ORDER BY similarity DESC, rank
    LIMIT k
)
-- Never a row: it makes sure that the target is computed, and its errors raised, even if the join finds nothing.
UNION ALL SELECT NULL, NULL, NULL, NULL FROM query_table(target) WHERE direction IS NULL
ORDER BY similarity DESC;
