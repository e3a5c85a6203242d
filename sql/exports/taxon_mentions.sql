-- Mentions of taxa with their names and lineage.
SELECT found.*, name, rank, domain, phylum, class, "order", family, genus, species
FROM (FROM taxon_mentions WHERE list_contains(getvariable('runs'), run)) AS found
LEFT JOIN stored.current_taxa USING (tax_id)
ORDER BY run, doc_id, start_char
