-- Uses: meta.runs, split_words, stored.embeddings, unseen_stem
CREATE OR REPLACE MACRO stored.terms_of(run_name, phrase) AS TABLE
WITH given AS (
    -- The arguments are named here first, or a caller's columns could be mistaken for those below.
    SELECT run_name::VARCHAR AS wanted, phrase::VARCHAR AS whole
),
profiled AS (
    SELECT wanted, whole, settings LIKE '%"profile": "thesis"%' AS stemmed
    FROM given LEFT JOIN meta.runs ON run = wanted
),
written AS (
    -- Position 0 is the whole text, since a vocabulary may hold a term that split_words would divide.
    SELECT wanted, stemmed, unnest(listed) AS piece, unnest(range(len(listed))) AS position
    FROM (SELECT *, list_prepend(trim(whole), split_words(whole)) AS listed FROM profiled)
),
attempts AS (
    SELECT
        wanted,
        position,
        unnest([1, 2, 3, 4]) AS attempt,
        unnest([
            piece,
            lower(piece),
            CASE WHEN stemmed THEN unseen_stem(piece) ELSE lower(piece) END,
            CASE WHEN position = 0 THEN piece END  -- A stem, copied from a result.
        ]) AS key
    FROM written
),
keys AS (
    SELECT run, rank, word, form, unnest(spellings) AS key, true AS is_spelling FROM stored.embeddings
    UNION ALL SELECT run, rank, word, form, word, false FROM stored.embeddings
),
best AS (
    SELECT position, arg_min({'run': run, 'rank': rank, 'word': word}, (attempt, form <> keys.key, rank)) AS term
    FROM keys JOIN attempts ON run = wanted AND keys.key = attempts.key AND is_spelling = (attempt <= 2)
    GROUP BY position
)
SELECT position, term.run AS run, term.rank AS rank, term.word AS word
FROM best
QUALIFY position = 0 OR min(position) OVER () > 0;

COMMENT ON MACRO TABLE stored.terms_of IS 'As run_terms, but an unknown run gives no row.';
