-- One row per label set, species and trait. Resolved at commit.
CREATE TABLE shape.label_votes (
    label_set VARCHAR,  -- Name of the set of labels.
    tax_id BIGINT,  -- The species.
    trait VARCHAR,  -- The trait; for one class of a categorical column, column=class.
    value BOOLEAN,  -- Whether the species has the trait.
    origin VARCHAR,  -- Where the label comes from: the file's origin column, else the set's name.
    n_yes BIGINT,  -- Rows that say yes, those of its strains and merged ids included.
    n_no BIGINT,  -- Rows that say no.
    predicted BOOLEAN  -- Whether the set holds a model's predictions, as ProTraits does, and so is no ground truth.
);
