-- One row per outcome of matching $profile's taxa: its abundance summed over the samples, and its taxa.
WITH by_taxon AS (
    SELECT
        CASE
            WHEN status = 'unclassified' THEN 6
            WHEN status = 'organelle' THEN 5
            WHEN matches.tax_id IS NULL THEN 7
            WHEN species_id IS NOT NULL THEN 1
            WHEN genus IS NOT NULL THEN 2
            WHEN family IS NOT NULL THEN 3
            ELSE 4
        END AS position,
        taxon,
        sum(share) AS share
    FROM (SELECT profile, entry, sum(abundance) AS share FROM stored.profile_cells WHERE profile = $profile GROUP BY ALL)
    JOIN stored.profile_matches AS matches USING (profile, entry)
    LEFT JOIN stored.current_taxa USING (tax_id)
    GROUP BY ALL
)
SELECT
    [
        'at species', 'at genus', 'at family', 'above family', 'from organelles', 'unclassified',
        'unmatched'
    ][position] AS outcome,
    sum(share) AS share,
    list({'taxon': taxon, 'share': share} ORDER BY taxon) AS taxa
FROM by_taxon
GROUP BY position
ORDER BY position;
