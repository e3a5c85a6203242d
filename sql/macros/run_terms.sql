-- The terms of a run that the words of a text stand for, in order. Words without a vector give no row.
CREATE OR REPLACE MACRO run_terms(run_name, phrase) AS TABLE
WITH given AS (
    -- The arguments are named here first, or a caller's columns could be mistaken for those below.
    SELECT run_name::VARCHAR AS wanted, phrase::VARCHAR AS whole
),
checked AS (
    SELECT
        CASE WHEN known OR wanted IS NULL THEN wanted ELSE error(format(
            'No run named ''{}'' has word vectors. SELECT DISTINCT run FROM embeddings lists those that do.', wanted
        )) END AS wanted,
        whole,
        settings LIKE '%"profile": "thesis"%' AS stemmed
    FROM given
    LEFT JOIN (SELECT substr(owner, 5) AS run, true AS known FROM meta.parts WHERE table_name = 'embeddings' GROUP BY ALL)
        AS vectors ON vectors.run = wanted
    LEFT JOIN meta.runs ON runs.run = wanted
),
written AS (
    -- Position 0 is the whole text, since a vocabulary may hold what split_words would cut.
    SELECT wanted, stemmed, unnest(listed) AS piece, unnest(range(len(listed))) AS position
    FROM (SELECT *, list_prepend(trim(whole), split_words(whole)) AS listed FROM checked)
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
