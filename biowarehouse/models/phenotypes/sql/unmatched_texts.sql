-- One row: how many texts of the job's sources are filed under a taxon that matches no species.
SELECT count(*)
FROM stored.species_documents
JOIN stored.taxon_matches USING (taxon)
WHERE tax_id IS NULL AND source IN (SELECT source FROM temp.species_documents);
