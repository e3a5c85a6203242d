-- Usage: evidence(run_name, species_name, trait_name)
-- Uses: phenotype_evidence, stored.species_by_name, stored.phenotype_predictions, stored.refusal, stored.run_refusal
-- Uses: stored.taxon_nodes
CREATE OR REPLACE MACRO evidence(run_name, species_name, trait_name) AS TABLE
WITH given AS (
    -- The arguments are named here first, or a caller's columns could be mistaken for those below.
    SELECT run_name::VARCHAR AS wanted_run, species_name::VARCHAR AS wanted_species, trait_name::VARCHAR AS wanted_trait
),
asked AS MATERIALIZED (
    SELECT given.*, coalesce(found.tax_id, try_cast(wanted_species AS BIGINT)) AS wanted_id, found.status AS matched
    FROM given, stored.species_by_name([wanted_species]) AS found
),
-- The rest of the run is read only if this finds nothing.
unanswered AS MATERIALIZED (
    SELECT asked.*
    FROM asked, (
        SELECT count(*) AS n_answers
        FROM stored.phenotype_predictions JOIN asked ON run = wanted_run AND tax_id = wanted_id AND trait = wanted_trait
    )
    WHERE n_answers = 0 AND wanted_trait IS NOT NULL
),
predicted AS NOT MATERIALIZED (
    SELECT unanswered.*, tax_id, trait FROM stored.phenotype_predictions JOIN unanswered ON run = wanted_run
),
-- No row for a run without predictions, which is refused for itself.
unknown_values AS (
    SELECT
        CASE WHEN has_trait THEN 'species' ELSE 'trait' END AS what,
        CASE WHEN has_trait THEN wanted_species ELSE wanted_trait END AS wanted,
        CASE
            WHEN NOT has_trait THEN format('Run ''{}'' has no trait ''{}''.', wanted_run, wanted_trait)
            WHEN wanted_id IS NULL THEN format('Unknown species ''{}'' ({}).', wanted_species, matched)
            ELSE format('Run ''{}'' has no prediction for the species ''{}''.', wanted_run, wanted_species)
        END AS complaint,
        'Give a tax id from phenotype_predictions, or ingest a taxonomy.' AS remedy
    FROM (SELECT * EXCLUDE (tax_id, trait), bool_or(trait = wanted_trait) AS has_trait FROM predicted GROUP BY ALL)
),
valid_values AS (
    SELECT 'trait' AS what, trait AS label, trait AS shown FROM predicted
    UNION ALL
    SELECT 'species', unnest([name, tax_id::VARCHAR]), format('{} ({})', name, tax_id)
    FROM stored.taxon_nodes JOIN (FROM predicted WHERE trait = wanted_trait) USING (tax_id)
),
refusals AS (
    FROM stored.run_refusal(
        run_name, 'phenotype_predictions', 'phenotype predictions', 'No run has any: train the model phenotype.'
    )
    UNION ALL FROM stored.refusal('unknown_values', 'valid_values')
)
SELECT rests_on, kind, weight, doc_id, sentence, text
FROM (
    SELECT rests_on, kind, weight, doc_id, sentence, text, support
    FROM phenotype_evidence JOIN asked ON run = wanted_run AND tax_id = wanted_id AND trait = wanted_trait
    UNION ALL SELECT refusal, refusal, refusal::FLOAT, refusal, refusal::INTEGER, refusal, NULL FROM refusals
)
ORDER BY support DESC, doc_id, sentence;

COMMENT ON MACRO TABLE evidence IS
    'What drove one phenotype prediction, strongest first. The species is a tax id or a name.';
