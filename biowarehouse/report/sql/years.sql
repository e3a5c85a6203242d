-- One row per year, and per whether its articles have full text.
SELECT year, if(has_full_text, 'full text', 'citation only') AS text, count(*) AS articles
FROM articles
WHERE year BETWEEN 1600 AND 2200
GROUP BY ALL
ORDER BY text DESC, year
