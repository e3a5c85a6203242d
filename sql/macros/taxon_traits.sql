-- Usage: taxon_traits(queries, run := NULL)
-- Uses: resolve_taxa, stored.traits_of
CREATE OR REPLACE MACRO taxon_traits(queries, run := NULL) AS TABLE
WITH resolved_taxa AS MATERIALIZED (
    SELECT query, tax_id, name, rank FROM resolve_taxa(queries)
)
SELECT query, tax_id, name, rank, trait, probability, basis, n_species, n_labelled, agreement
FROM resolved_taxa LEFT JOIN stored.traits_of((SELECT list(tax_id) FROM resolved_taxa), run) USING (tax_id)
ORDER BY query, trait;

COMMENT ON MACRO TABLE taxon_traits IS
    'The traits of species, genera and families, given by name, tax id or lineage: curated labels first, then a run''s predictions.';
