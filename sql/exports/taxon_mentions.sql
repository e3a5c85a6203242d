-- Mentions of taxa with their names and lineage.
SELECT found.* EXCLUDE (rank, unlisted_name), coalesce(name, unlisted_name) AS name, coalesce(found.rank, taxa.rank) AS rank,
    domain, phylum, class, "order", family, genus, species
FROM (FROM taxon_mentions WHERE list_contains(getvariable('runs'), run)) AS found
LEFT JOIN stored.current_taxa AS taxa USING (tax_id)
ORDER BY run, doc_id, start_char
