-- One row per kept prediction and sentence that was evidence for it in $trained_run.
FROM stored.phenotype_drivers
SEMI JOIN temp.kept_predictions USING (tax_id, trait)
WHERE run = $trained_run::VARCHAR;
