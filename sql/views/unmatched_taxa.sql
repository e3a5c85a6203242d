-- One row per name or id, in a label set or text source, that is not one species of the taxonomy.
CREATE OR REPLACE VIEW unmatched_taxa AS
WITH uses AS (
    SELECT label_set AS used_in, taxon, true AS is_label FROM stored.label_rows
    UNION ALL SELECT source, taxon, false FROM stored.species_documents
)
SELECT
    used_in,  -- The label set, or the source of texts.
    taxon,
    status,
    candidates,
    count(*) FILTER (is_label) AS n_labels,  -- The labels that are given under it.
    count(*) FILTER (NOT is_label) AS n_texts  -- The documents that are filed under it.
FROM uses JOIN stored.taxon_matches USING (taxon)
WHERE tax_id IS NULL OR status = 'unmatched'
GROUP BY ALL;
