-- One row per run, species and trait. With a list of species, one per line of the list and trait.
CREATE TABLE shape.phenotype_predictions (
    run VARCHAR,  -- The run's name.
    tax_id BIGINT,  -- The species; null where a listed name matched none.
    trait VARCHAR,  -- The trait.
    score DOUBLE,  -- Higher means more likely. Comparable within a trait, basis and fold.
    probability DOUBLE,  -- Calibrated chance of having the trait. Null where the basis is none or unmatched.
    precision DOUBLE,  -- Precision for the class precision_of, were this score the threshold. Above 0.8 is confident.
    precision_of BOOLEAN,  -- The trait's rarer label.
    label BOOLEAN,  -- The curated label; null if unknown.
    label_set VARCHAR,  -- The label set that the model learnt from.
    basis VARCHAR,  -- What there was to go on: text, relatives, none or unmatched.
    fold INTEGER,  -- For a label that was trained on, the fold (1 to 5) that was held out to score it.
    text_weight FLOAT,  -- How far its own text moved the score from the trait's typical score.
    relatives_weight FLOAT,  -- How far its lineage and its relatives' labels and texts moved it.
    relatives_rank VARCHAR,  -- The lowest rank, genus to phylum, that it shares with a species trained on for the trait.
    relatives INTEGER,  -- How many such species share it.
    relatives_positive INTEGER,  -- How many of those have the trait.
    query VARCHAR,  -- With a list of species, the name or id as listed.
    match_status VARCHAR  -- With a list of species, how the name or id matched, or why it did not.
);
