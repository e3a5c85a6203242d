-- One row per word, for the run's commonest.
SELECT coalesce(form, word) AS word, count, vector
FROM embeddings
WHERE run = $run AND rank < $words
ORDER BY rank
