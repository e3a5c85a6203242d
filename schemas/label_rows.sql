-- One row per yes or no in each label file read.
CREATE TABLE shape.label_rows (
    label_set VARCHAR,  -- Name of the set of labels.
    taxon VARCHAR,  -- The tax id or name, as given.
    trait VARCHAR,  -- The trait; for one class of a categorical column, column=class.
    value BOOLEAN,  -- Whether the species has the trait.
    origin VARCHAR,  -- Where the label comes from, if the file says.
    agreement DOUBLE,  -- The share of a species' rows that must agree.
    predicted BOOLEAN  -- Whether the set is a model's predictions.
);
