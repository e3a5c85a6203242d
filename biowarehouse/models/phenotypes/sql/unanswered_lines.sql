-- One row per reason why lines of a list have no answer, with those lines.
SELECT status, list(query ORDER BY query)
FROM temp.requested
ANTI JOIN temp.clade_predictions AS clades ON clades.tax_id = clade_id
WHERE requested.tax_id IS NULL
GROUP BY status;
