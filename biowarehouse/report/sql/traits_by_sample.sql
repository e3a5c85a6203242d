-- One row per sample and trait that has an answer.
WITH shares AS MATERIALIZED (FROM profile_traits($arguments) WHERE share IS NOT NULL),
samples AS (SELECT DISTINCT sample FROM shares ORDER BY sample LIMIT $n_samples),
traits AS (SELECT trait FROM shares GROUP BY trait ORDER BY round(sum(covered), 6) DESC, trait LIMIT $n_traits)
SELECT sample, trait, share, covered
FROM shares JOIN samples USING (sample) JOIN traits USING (trait)
ORDER BY sample, trait
