-- One row per positive prediction without a label, taking each trait's likeliest in turn.
WITH calls AS (
    SELECT tax_id, trait, probability, relatives_positive, relatives, relatives_rank
    FROM phenotype_predictions
    WHERE run = $run AND label IS NULL AND probability > 0.5 AND basis IN ('text', 'relatives')
    ORDER BY dense_rank() OVER (PARTITION BY trait ORDER BY probability DESC, tax_id), probability DESC, trait
    LIMIT 60
)
$with_evidence
