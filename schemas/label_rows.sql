CREATE TABLE shape.label_rows (
    label_set VARCHAR,
    taxon VARCHAR,
    trait VARCHAR,
    value BOOLEAN,
    origin VARCHAR,
    agreement DOUBLE,
    predicted BOOLEAN
);

COMMENT ON TABLE shape.label_rows IS 'One row per yes or no in each label file read.';
COMMENT ON COLUMN shape.label_rows.label_set IS 'Name of the set of labels.';
COMMENT ON COLUMN shape.label_rows.taxon IS 'The tax id or name, as given.';
COMMENT ON COLUMN shape.label_rows.trait IS 'The trait; for one class of a categorical column, column=class.';
COMMENT ON COLUMN shape.label_rows.value IS 'Whether the species has the trait.';
COMMENT ON COLUMN shape.label_rows.origin IS 'Where the label comes from, if the file says.';
COMMENT ON COLUMN shape.label_rows.agreement IS
    'The share of a species'' rows that must agree; null where they list its classes.';
COMMENT ON COLUMN shape.label_rows.predicted IS 'Whether the set is a model''s predictions.';
