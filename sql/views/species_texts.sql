-- One row per document about a species: a corpus for the phenotype models.
CREATE OR REPLACE VIEW species_texts AS
SELECT
    doc_id,
    tax_id,  -- The species. A text about a strain counts for its species.
    source
FROM stored.species_documents JOIN stored.taxon_matches USING (taxon)
WHERE tax_id IS NOT NULL;
