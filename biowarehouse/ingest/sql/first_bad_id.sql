-- At most one row: the first id of $documents (line, given_id, doc_id) that is missing or repeated, with its lines.
SELECT any_value(given_id) AS id, list(line ORDER BY line)[:2] AS lines
FROM query($documents)
GROUP BY doc_id
HAVING count(*) > 1 OR count(given_id) = 0
ORDER BY lines
LIMIT 1;
