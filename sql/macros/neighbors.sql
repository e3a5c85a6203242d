-- Usage: neighbors(run_name, phrase, k := 10)
-- Uses: stored.nearest, stored.unit_vector
CREATE OR REPLACE MACRO neighbors(run_name, phrase, k := 10) AS TABLE
WITH target AS (
    SELECT *, CASE WHEN direction IS NULL THEN whole END AS lacking FROM stored.unit_vector(run_name, phrase)
)
FROM stored.nearest(run_name, 'target', k);

COMMENT ON MACRO TABLE neighbors IS 'The k terms nearest to a word or phrase, by cosine similarity.';
