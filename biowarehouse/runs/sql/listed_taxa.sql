-- One row per distinct line of a list: its species; or if it stops at a genus or family, that taxon and its family.
WITH resolved AS MATERIALIZED (
    FROM resolve_taxa(?)
),
clades AS (
    SELECT tax_id AS clade_id, domain || '/' || coalesce(family, genus) AS kin
    FROM stored.current_taxa
    WHERE tax_id IN (SELECT tax_id FROM resolved) AND species_id IS NULL AND kin IS NOT NULL
)
SELECT query, species.tax_id, species.status, clade_id, kin
FROM stored.species_of('resolved') AS species
JOIN resolved USING (query)
LEFT JOIN clades ON clade_id = resolved.tax_id;
