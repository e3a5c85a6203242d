CREATE TABLE shape.label_votes (
    label_set VARCHAR,
    tax_id BIGINT,
    trait VARCHAR,
    value BOOLEAN,
    origin VARCHAR,
    n_yes BIGINT,
    n_no BIGINT,
    predicted BOOLEAN
);

COMMENT ON TABLE shape.label_votes IS 'One row per label set, species and trait. Resolved at commit.';
COMMENT ON COLUMN shape.label_votes.label_set IS 'Name of the set of labels.';
COMMENT ON COLUMN shape.label_votes.tax_id IS 'The species.';
COMMENT ON COLUMN shape.label_votes.trait IS 'The trait; for one class of a categorical column, column=class.';
COMMENT ON COLUMN shape.label_votes.value IS 'Whether the species has the trait.';
COMMENT ON COLUMN shape.label_votes.origin IS
    'Where the label comes from: the file''s origin column, else the set''s name.';
COMMENT ON COLUMN shape.label_votes.n_yes IS 'Rows that say yes, those of its strains and merged ids included.';
COMMENT ON COLUMN shape.label_votes.n_no IS 'Rows that say no.';
COMMENT ON COLUMN shape.label_votes.predicted IS
    'Whether the set holds a model''s predictions, as ProTraits does, and so is no ground truth.';
