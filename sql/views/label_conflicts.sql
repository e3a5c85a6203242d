-- Uses: stored.label_votes
CREATE OR REPLACE VIEW label_conflicts AS
SELECT label_set, tax_id, trait, n_yes, n_no, origin FROM stored.label_votes WHERE value IS NULL;

COMMENT ON VIEW label_conflicts IS
    'One row per label set, species and trait whose rows disagree, and which phenotype_labels therefore lacks.';
