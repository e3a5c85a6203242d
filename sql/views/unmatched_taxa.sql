-- One row per name or id, in a label set or text source, that is not one species of the taxonomy.
CREATE OR REPLACE VIEW unmatched_taxa AS
SELECT
    used_in,  -- The label set, or the source of texts.
    taxon,
    status,
    candidates
FROM (SELECT label_set AS used_in, taxon FROM stored.label_rows UNION SELECT source, taxon FROM stored.species_documents)
JOIN stored.taxon_matches USING (taxon)
WHERE tax_id IS NULL OR status = 'unmatched';
