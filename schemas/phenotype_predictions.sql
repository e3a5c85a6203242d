CREATE TABLE shape.phenotype_predictions (
    run VARCHAR,
    tax_id BIGINT,
    trait VARCHAR,
    score DOUBLE,
    probability DOUBLE,
    precision DOUBLE,
    precision_of BOOLEAN,
    label BOOLEAN,
    label_set VARCHAR,
    basis VARCHAR,
    fold INTEGER,
    text_weight FLOAT,
    relatives_weight FLOAT,
    relatives_rank VARCHAR,
    relatives INTEGER,
    relatives_positive INTEGER,
    query VARCHAR,
    match_status VARCHAR,
    n_species INTEGER,
    agreement DOUBLE
);

COMMENT ON TABLE shape.phenotype_predictions IS
    'One row per run, species and trait. With a list of species, one per line of the list and trait.';
COMMENT ON COLUMN shape.phenotype_predictions.run IS 'The run''s name.';
COMMENT ON COLUMN shape.phenotype_predictions.tax_id IS
    'The species, or a listed genus or family; null where a listed name has no answer.';
COMMENT ON COLUMN shape.phenotype_predictions.trait IS 'The trait.';
COMMENT ON COLUMN shape.phenotype_predictions.score IS
    'Higher means more likely. Comparable within a trait, basis and fold.';
COMMENT ON COLUMN shape.phenotype_predictions.probability IS
    'Calibrated chance of having the trait. Null where the basis is none or unmatched.';
COMMENT ON COLUMN shape.phenotype_predictions.precision IS
    'Precision for the class precision_of, were this score the threshold. Above 0.8 is confident.';
COMMENT ON COLUMN shape.phenotype_predictions.precision_of IS 'The trait''s rarer label.';
COMMENT ON COLUMN shape.phenotype_predictions.label IS 'The curated label; null if unknown.';
COMMENT ON COLUMN shape.phenotype_predictions.label_set IS 'The label set that the model learnt from.';
COMMENT ON COLUMN shape.phenotype_predictions.basis IS
    'What there was to go on: text, relatives, none or unmatched; or genus or family, for the mean over its species.';
COMMENT ON COLUMN shape.phenotype_predictions.fold IS
    'For a label that was trained on, the fold (1 to 5) that was held out to score it.';
COMMENT ON COLUMN shape.phenotype_predictions.text_weight IS
    'How far its own text moved the score from the trait''s typical score.';
COMMENT ON COLUMN shape.phenotype_predictions.relatives_weight IS
    'How far its lineage and its relatives'' labels and texts moved it.';
COMMENT ON COLUMN shape.phenotype_predictions.relatives_rank IS
    'The lowest rank, genus to phylum, that it shares with a species trained on for the trait.';
COMMENT ON COLUMN shape.phenotype_predictions.relatives IS 'How many such species share it.';
COMMENT ON COLUMN shape.phenotype_predictions.relatives_positive IS 'How many of those have the trait.';
COMMENT ON COLUMN shape.phenotype_predictions.query IS 'With a list of species, the name or id as listed.';
COMMENT ON COLUMN shape.phenotype_predictions.match_status IS
    'With a list of species, how the name or id matched, or why it did not.';
COMMENT ON COLUMN shape.phenotype_predictions.n_species IS 'Where the basis is genus or family, the species that answer.';
COMMENT ON COLUMN shape.phenotype_predictions.agreement IS 'The share of those species that are on the commoner side.';
