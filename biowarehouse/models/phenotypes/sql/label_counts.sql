-- One row per trait: how many of the species in the query $selection have a label for it.
SELECT trait, count(DISTINCT tax_id)
FROM phenotype_labels
WHERE tax_id::VARCHAR IN (SELECT tax_id::VARCHAR FROM query($selection))
GROUP BY trait
