-- One row per listed genus or family and trait that its species answer for.
WITH listed_clades AS (
    SELECT clade_id AS tax_id FROM temp.requested WHERE clade_id IS NOT NULL
),
member_predictions AS (
    SELECT tax_id, trait, probability FROM temp.species_predictions
),
member_labels AS (
    FROM temp.model_labels
)
SELECT tax_id, trait, probability, basis, n_species::INTEGER AS n_species, agreement
FROM stored.trait_answers('listed_clades', 'member_labels', 'member_predictions')
SEMI JOIN trained_traits USING (trait);
