CREATE TABLE shape.phenotype_drivers (
    run VARCHAR,
    tax_id BIGINT,
    trait VARCHAR,
    doc_id VARCHAR,
    sentence INTEGER,
    weight FLOAT
);

COMMENT ON TABLE shape.phenotype_drivers IS
    'One row per prediction and sentence, for the three sentences that most drove it.';
COMMENT ON COLUMN shape.phenotype_drivers.run IS 'The run''s name.';
COMMENT ON COLUMN shape.phenotype_drivers.tax_id IS 'The species.';
COMMENT ON COLUMN shape.phenotype_drivers.trait IS 'The trait.';
COMMENT ON COLUMN shape.phenotype_drivers.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.phenotype_drivers.sentence IS 'Number of the sentence in its document, from 0.';
COMMENT ON COLUMN shape.phenotype_drivers.weight IS 'How far it moved the score: up for the trait, down against it.';
