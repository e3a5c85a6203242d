-- One row per document that has words and is searched by default, or is no article.
SELECT record, is_searched, kind = 'text' AS is_plain_text
FROM stored.search_scope
WHERE n_words > 0 AND (is_searched OR kind = 'text')
ORDER BY record;
