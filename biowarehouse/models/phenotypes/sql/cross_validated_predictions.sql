-- One row per label that was trained on. One that no fold scored has a row too, so that it is never scored later.
SELECT predictions.* REPLACE (
    labels.tax_id AS tax_id, labels.trait AS trait, value AS label, coalesce(basis, 'none') AS basis
)
FROM temp.model_labels AS labels
SEMI JOIN trained_species USING (tax_id)
SEMI JOIN trained_traits USING (trait)
LEFT JOIN temp.new_predictions AS predictions USING (tax_id, trait);
