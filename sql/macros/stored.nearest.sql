-- Uses: meta.parts, stored.embeddings, stored.refusal, stored.vectors_refusal
CREATE OR REPLACE MACRO stored.nearest(run_name, target, k) AS TABLE
WITH best AS (
    SELECT run, rank, list_cosine_similarity(vector, direction) AS similarity
    FROM stored.embeddings JOIN query_table(target) ON run = wanted
    WHERE NOT list_contains(ranks, rank) AND direction[1] IS NOT NULL
    ORDER BY nullif(similarity, 'NaN') DESC, rank  -- The cosine with a zero vector is NaN, which would sort first.
    LIMIT k
),
-- lacking is a word or phrase that was asked for and has no vector.
unknown_words AS (
    SELECT wanted AS what, lacking AS wanted, '' AS remedy, format(
        'Run ''{}'' has no vector for ''{}'': it is absent, rarer than min_count, or dropped by the profile.',
        what, lacking
    ) AS complaint
    FROM query_table(target) JOIN meta.parts ON owner = 'run:' || wanted AND table_name = 'embeddings'
    WHERE lacking IS NOT NULL
),
valid_words AS (SELECT run AS what, form AS label, form AS shown FROM stored.embeddings)
SELECT word, form, similarity, count FROM stored.embeddings JOIN best USING (run, rank) WHERE NOT isnan(similarity)
UNION ALL
SELECT refusal, refusal, refusal::FLOAT, refusal::BIGINT
FROM (FROM stored.vectors_refusal(run_name) UNION ALL FROM stored.refusal('unknown_words', 'valid_words'))
ORDER BY similarity DESC;

COMMENT ON MACRO TABLE stored.nearest IS
    'The k terms nearest to the one row (wanted, lacking, ranks, direction) of a relation, other than those in ranks.';
