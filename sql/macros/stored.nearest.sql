-- The k terms nearest to the one row (wanted, ranks, direction) of a relation, other than those in ranks.
CREATE OR REPLACE MACRO stored.nearest(target, k) AS TABLE
SELECT word, form, list_cosine_similarity(vector, direction) AS similarity, count
FROM stored.embeddings JOIN query_table(target) ON run = wanted
WHERE NOT list_contains(ranks, rank) AND NOT isnan(similarity)
ORDER BY similarity DESC, rank
LIMIT k;
