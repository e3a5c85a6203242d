-- One row per prediction and sentence, for the three sentences that most drove it.
CREATE TABLE shape.phenotype_drivers (
    run VARCHAR,  -- The run's name.
    tax_id BIGINT,  -- The species.
    trait VARCHAR,  -- The trait.
    doc_id VARCHAR,  -- The document's identifier.
    sentence INTEGER,  -- Number of the sentence in its document, from 0.
    weight FLOAT  -- How far it moved the score: up for the trait, down against it.
);
