-- One row per licence of the full texts.
SELECT coalesce(license, 'not stated') AS license, count(*) AS articles
FROM articles
WHERE has_full_text
GROUP BY ALL
ORDER BY articles DESC, license
LIMIT 20
