-- One row per year, and per whether its articles have MeSH headings.
SELECT year, if(doc_id IN (SELECT doc_id FROM mesh_headings), 'indexed', 'no headings') AS mesh, count(*) AS articles
FROM articles
WHERE year BETWEEN 1600 AND 2200
GROUP BY ALL
ORDER BY mesh, year
