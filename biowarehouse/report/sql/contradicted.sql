-- One row per label that the run contradicts, taking each trait's most doubted in turn.
WITH calls AS (
    SELECT tax_id, trait, label, probability, relatives_positive, relatives, relatives_rank
    FROM phenotype_predictions SEMI JOIN (FROM contradicted_labels WHERE run = $run) USING (tax_id, trait)
    WHERE run = $run
    ORDER BY dense_rank() OVER (PARTITION BY trait ORDER BY abs(probability - 0.5) DESC, tax_id), trait
    LIMIT 60
)
$with_evidence
