-- Document vectors.
FROM document_embeddings WHERE list_contains(getvariable('runs'), run) ORDER BY run, doc_id
