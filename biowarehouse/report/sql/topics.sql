-- One row per MeSH descriptor, for the commonest major topics.
SELECT max(name) AS heading, count(*) AS articles
FROM mesh_headings
WHERE major
GROUP BY ui
ORDER BY articles DESC, heading
LIMIT 10
