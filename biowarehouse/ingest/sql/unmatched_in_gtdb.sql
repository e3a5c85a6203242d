-- One row: how many of the GTDB species in $species have no NCBI species of their name.
WITH listed AS (SELECT stored.without_gtdb_suffixes(unnest($species::VARCHAR[])) AS query)
SELECT count(*)
FROM listed JOIN resolve_species((SELECT list(query) FROM listed)) USING (query)
WHERE tax_id IS NULL;
