CREATE OR REPLACE VIEW subset_descriptors AS
SELECT
    unnest(subsets) || '_corpus' AS subset,
    ui,
    name
FROM (VALUES
    (['specific', 'middle'], 'D001105', 'Archaea'),
    (['specific', 'middle'], 'D001419', 'Bacteria'),
    (['specific', 'middle'], 'D008827', 'Microbiological Phenomena'),
    (['specific', 'middle'], 'D008829', 'Microbiology'),
    (['specific', 'middle'], 'D056226', 'Bacterial Structures'),
    (['middle'], 'D001686', 'Biological Phenomena'),
    (['middle'], 'D001690', 'Biological Science Disciplines'),
    (['middle'], 'D002477', 'Cells'),
    (['sporulation'], 'D013170', 'Spores'),
    (['sporulation'], 'D004725', 'Endospore-Forming Bacteria'),
    (['pathogen'], 'D054884', 'Host-Pathogen Interactions'),
    (['pathogen'], 'D001424', 'Bacterial Infections'),
    (['pathogen'], 'D017848', 'Blood-Borne Pathogens'),
    (['nitrogen'], 'D013559', 'Symbiosis'),
    (['nitrogen'], 'D060026', 'Endophytes'),
    (['nitrogen'], 'D058441', 'Rhizosphere'),
    (['nitrogen'], 'D009586', 'Nitrogen Fixation'),
    (['nitrogen'], 'D058458', 'Nitrogen Cycle'),
    (['respiration'], 'D001420', 'Bacteria, Aerobic'),
    (['respiration'], 'D019069', 'Cell Respiration'),
    (['respiration'], 'D000693', 'Anaerobiosis'),
    (['respiration'], 'D000332', 'Aerobiosis')
) AS listed (subsets, ui, name);

COMMENT ON VIEW subset_descriptors IS
    'One row per built-in subset and defining MeSH descriptor, after Baćac (2017), sections 3.2 and 7.2.';
COMMENT ON COLUMN subset_descriptors.subset IS 'The view''s name.';
COMMENT ON COLUMN subset_descriptors.ui IS 'The descriptor''s identifier.';
COMMENT ON COLUMN subset_descriptors.name IS 'Its name in MeSH 2017.';
