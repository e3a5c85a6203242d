-- Usage: profile_traits(profile, run := NULL)
-- Uses: stored.label_votes, stored.phenotype_predictions, stored.profile_cells, stored.profile_matches
-- Uses: stored.profile_samples, stored.refusal, stored.traits_of
CREATE OR REPLACE MACRO profile_traits(profile, run := NULL) AS TABLE
WITH chosen AS MATERIALIZED (
    -- The arguments are named here first, since the tables below have columns of the same names.
    SELECT profile::VARCHAR AS wanted_profile, run::VARCHAR AS wanted_run
),
chosen_samples AS MATERIALIZED (
    SELECT sample FROM stored.profile_samples AS samples JOIN chosen ON lower(samples.profile) = lower(wanted_profile)
),
chosen_taxa AS MATERIALIZED (
    SELECT matches.profile AS stored_name, entry, tax_id
    FROM stored.profile_matches AS matches JOIN chosen ON lower(matches.profile) = lower(wanted_profile)
),
chosen_answers AS MATERIALIZED (
    FROM stored.traits_of((SELECT list(DISTINCT tax_id) FROM chosen_taxa), (SELECT wanted_run FROM chosen))
),
every_trait AS (
    SELECT trait FROM stored.label_votes WHERE value IS NOT NULL AND NOT predicted
    UNION SELECT trait FROM stored.phenotype_predictions AS calls JOIN chosen ON calls.run = wanted_run
    UNION SELECT trait FROM chosen_answers  -- This raises the error for an unknown run.
),
-- A large study has a hundred million products to sum, which is quicker by numbers as by names.
numbered_samples AS MATERIALIZED (
    SELECT sample, row_number() OVER (ORDER BY sample)::INTEGER AS sample_number FROM chosen_samples
),
numbered_traits AS MATERIALIZED (
    SELECT trait, row_number() OVER (ORDER BY trait)::INTEGER AS trait_number FROM every_trait
),
shares AS (
    SELECT sample_number, trait_number, sum(abundance * probability) / sum(abundance) AS share, sum(abundance) AS covered
    FROM (
        SELECT sample_number, tax_id, sum(abundance) AS abundance
        FROM stored.profile_cells AS cells
        JOIN chosen_taxa ON cells.profile = stored_name AND cells.entry = chosen_taxa.entry
        JOIN numbered_samples USING (sample)
        GROUP BY sample_number, tax_id
    )
    JOIN (SELECT tax_id, trait_number, probability FROM chosen_answers JOIN numbered_traits USING (trait)) USING (tax_id)
    GROUP BY sample_number, trait_number
),
unknown_profiles AS (
    SELECT
        'profile' AS what, wanted_profile AS wanted, format('No profile is named ''{}''.', wanted_profile) AS complaint,
        'Load one with ingest --as profile.' AS remedy
    FROM chosen, (SELECT count(*) AS n_samples FROM chosen_samples)
    WHERE n_samples = 0 AND wanted_profile IS NOT NULL
    UNION ALL
    SELECT 'trait', '', 'There are no curated labels or predictions to answer from.', 'Run fetch traits, or ingest labels.'
    FROM (SELECT count(*) AS n_traits FROM every_trait), (SELECT count(*) AS n_samples FROM chosen_samples)
    WHERE n_traits = 0 AND n_samples > 0
),
valid_profiles AS (
    SELECT 'profile' AS what, samples.profile AS label, label AS shown FROM stored.profile_samples AS samples
)
-- Rounding hides the order in which threads summed, so that a query always gives the same rows.
SELECT sample, trait, round(share, 12) AS share, round(coalesce(covered, 0), 12) AS covered
FROM numbered_samples CROSS JOIN numbered_traits LEFT JOIN shares USING (sample_number, trait_number)
UNION ALL SELECT refusal, refusal, refusal::DOUBLE, refusal::DOUBLE FROM stored.refusal('unknown_profiles', 'valid_profiles')
ORDER BY sample, trait;

COMMENT ON MACRO TABLE profile_traits IS
    'One row per sample and trait: the share that has the trait, among the abundance that has an answer, which is covered.';
