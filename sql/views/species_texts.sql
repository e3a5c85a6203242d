-- Uses: stored.species_documents, stored.taxon_matches
CREATE OR REPLACE VIEW species_texts AS
SELECT
    doc_id,
    tax_id,
    source
FROM stored.species_documents JOIN stored.taxon_matches USING (taxon)
WHERE tax_id IS NOT NULL;

COMMENT ON VIEW species_texts IS 'One row per document about a species: a corpus for the phenotype models.';
COMMENT ON COLUMN species_texts.tax_id IS 'The species. A text about a strain counts for its species.';
