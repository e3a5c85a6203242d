SELECT coalesce(form, word) AS word, count, vector
FROM embeddings
WHERE run = $run AND rank < $words
ORDER BY rank
