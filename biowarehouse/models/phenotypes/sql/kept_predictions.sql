-- One row per answered species and trait whose label $trained_run learnt from, as cross-validation predicted it.
FROM stored.phenotype_predictions
SEMI JOIN temp.new_predictions USING (tax_id, trait)
WHERE run = $trained_run::VARCHAR;
