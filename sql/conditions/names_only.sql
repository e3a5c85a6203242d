-- One row, or none without MeSH: whether the newest release loaded lacks identifiers, as the older tree files do.
SELECT count(ui) = 0
FROM stored.mesh_records
WHERE coalesce(ui, 'D') LIKE 'D%'
GROUP BY release
ORDER BY release DESC
LIMIT 1
