-- One row per tax id or name that a label or a species text gives.
-- Each name is looked up once, however many labels and texts give it.
FROM stored.match_species((
    SELECT list(taxon) FROM (SELECT taxon FROM stored.label_rows UNION SELECT taxon FROM stored.species_documents)
))
ORDER BY taxon
