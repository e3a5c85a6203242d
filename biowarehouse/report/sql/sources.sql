-- One row per source of documents.
SELECT source, count(*) AS documents, sum(n_words) AS tokens
FROM documents
GROUP BY source
ORDER BY documents DESC, source
LIMIT 10
