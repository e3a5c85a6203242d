-- One row per label set, species and trait whose value is known. No row means unknown, not negative.
CREATE OR REPLACE VIEW phenotype_labels AS
SELECT label_set, tax_id, trait, value, origin, predicted FROM stored.label_votes WHERE value IS NOT NULL;
