-- Uses: stored.label_votes, stored.phenotype_predictions, stored.run_refusal, stored.trait_answers
CREATE OR REPLACE MACRO stored.traits_of(tax_ids, run_name) AS TABLE
WITH wanted_taxa AS (
    SELECT unnest(tax_ids) AS tax_id
),
curated_labels AS (
    SELECT tax_id, trait, value FROM stored.label_votes WHERE value IS NOT NULL AND NOT predicted
),
run_predictions AS (
    SELECT tax_id, trait, probability
    FROM stored.phenotype_predictions AS calls JOIN (SELECT run_name::VARCHAR AS wanted_run) ON calls.run = wanted_run
    WHERE basis IN ('text', 'relatives')
)
FROM stored.trait_answers('wanted_taxa', 'curated_labels', 'run_predictions')
UNION ALL
SELECT
    refusal::BIGINT, refusal, refusal::DOUBLE, refusal, refusal::BIGINT, refusal::BIGINT, refusal::BIGINT, refusal::DOUBLE
FROM stored.run_refusal(
    run_name, 'phenotype_predictions', 'phenotype predictions', 'No run has any: leave it out, to use the labels alone.'
);

COMMENT ON MACRO TABLE stored.traits_of IS
    'trait_answers for a list of tax ids, from every curated label and the predictions of a run, which may be null.';
