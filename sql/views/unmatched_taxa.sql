-- Uses: stored.label_rows, stored.species_documents, stored.taxon_matches
CREATE OR REPLACE VIEW unmatched_taxa AS
WITH uses AS (
    SELECT label_set AS used_in, taxon, true AS is_label FROM stored.label_rows
    UNION ALL SELECT source, taxon, false FROM stored.species_documents
)
SELECT
    used_in,
    taxon,
    status,
    candidates,
    count(*) FILTER (is_label) AS n_labels,
    count(*) FILTER (NOT is_label) AS n_texts
FROM uses JOIN stored.taxon_matches USING (taxon)
WHERE tax_id IS NULL OR status = 'unmatched'
GROUP BY ALL;

COMMENT ON VIEW unmatched_taxa IS
    'One row per name or id, in a label set or text source, that is not one species of the taxonomy.';
COMMENT ON COLUMN unmatched_taxa.used_in IS 'The label set, or the source of texts.';
COMMENT ON COLUMN unmatched_taxa.n_labels IS 'The labels that are given under it.';
COMMENT ON COLUMN unmatched_taxa.n_texts IS 'The documents that are filed under it.';
