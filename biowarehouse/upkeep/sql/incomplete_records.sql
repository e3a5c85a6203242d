-- One row per record of the literature that the whole parts do not hold in full.
-- What is left of such a document must not outrank the whole copy that a new ingest brings.
WITH words_left AS (
    SELECT record, sum(n_words) AS n_words FROM whole_passages GROUP BY record
)
SELECT record, origin
FROM whole_records LEFT JOIN words_left USING (record)
WHERE whole_records.n_words <> coalesce(words_left.n_words, 0)
UNION ALL
SELECT record, NULL FROM words_left ANTI JOIN whole_records USING (record)
ORDER BY record
