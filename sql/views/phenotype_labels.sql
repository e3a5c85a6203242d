-- Uses: stored.label_votes
CREATE OR REPLACE VIEW phenotype_labels AS
SELECT label_set, tax_id, trait, value, origin, predicted FROM stored.label_votes WHERE value IS NOT NULL;

COMMENT ON VIEW phenotype_labels IS
    'One row per label set, species and trait whose value is known. No row means unknown, not negative.';
