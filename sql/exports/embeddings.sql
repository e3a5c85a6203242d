-- Word vectors, most frequent first.
SELECT run, word, form, count, vector FROM embeddings WHERE list_contains(getvariable('runs'), run) ORDER BY run, rank
