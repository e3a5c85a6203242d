-- Uses: stored.phenotype_drivers, stored.phenotype_predictions, stored.phenotype_quotes
CREATE OR REPLACE VIEW phenotype_evidence AS
WITH predictions AS NOT MATERIALIZED (
    -- Two lines of a list may name one species.
    SELECT DISTINCT
        run, tax_id, trait, text_weight, relatives_weight, relatives_rank, relatives, relatives_positive,
        CASE WHEN text_weight + relatives_weight < 0 THEN -1 ELSE 1 END AS direction,
        CASE WHEN basis = 'relatives' OR direction * relatives_weight > direction * text_weight
            THEN 'relatives' ELSE 'text' END AS rests_on
    FROM stored.phenotype_predictions
    WHERE basis IN ('text', 'relatives')
),
reasons AS (
    SELECT run, tax_id, trait, rests_on, direction, 'sentence' AS kind, weight, doc_id, sentence, text
    FROM predictions
    JOIN stored.phenotype_drivers USING (run, tax_id, trait)
    -- Every driver has a quote. LEFT keeps DuckDB from joining predictions to quotes on run alone.
    LEFT JOIN stored.phenotype_quotes USING (run, doc_id, sentence)
    UNION ALL
    SELECT run, tax_id, trait, rests_on, direction, 'relatives', relatives_weight, NULL, NULL,
        CASE WHEN relatives_rank IS NULL THEN 'No relative is labelled; only their texts could count.'
            ELSE format('Labelled relatives in its {}: {} of {} have the trait.', relatives_rank, relatives_positive, relatives)
        END
    FROM predictions
    WHERE relatives_weight <> 0 OR rests_on = 'relatives'
)
SELECT
    run,
    tax_id,
    trait,
    rests_on,
    kind,
    weight,
    direction * weight AS support,
    doc_id,
    sentence,
    text
FROM reasons;

COMMENT ON VIEW phenotype_evidence IS
    'One row per prediction and reason for it: up to three sentences, and its relatives if they played a part.';
COMMENT ON COLUMN phenotype_evidence.rests_on IS 'Which did more for the prediction: its own text, or relatives.';
COMMENT ON COLUMN phenotype_evidence.kind IS 'sentence or relatives.';
COMMENT ON COLUMN phenotype_evidence.weight IS 'How far it moved the score: up for the trait, down against it.';
COMMENT ON COLUMN phenotype_evidence.support IS 'The weight, positive where it agrees with the prediction.';
COMMENT ON COLUMN phenotype_evidence.text IS 'The sentence, or a summary of the nearest labelled relatives.';
