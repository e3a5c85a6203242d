-- One row per phylum and trait, with the mean predicted probability.
WITH calls AS (
    SELECT DISTINCT tax_id, phylum, trait, probability
    FROM phenotype_predictions JOIN lineage USING (tax_id)
    WHERE run = $run AND probability IS NOT NULL AND phylum IS NOT NULL
),
phyla AS (SELECT phylum, count(DISTINCT tax_id) AS size FROM calls GROUP BY phylum ORDER BY size DESC, phylum LIMIT 16),
traits AS (SELECT trait FROM calls GROUP BY trait ORDER BY count(*) DESC, trait LIMIT 60)
SELECT phylum, trait, avg(probability) AS probability, count(*) AS species
FROM calls JOIN phyla USING (phylum) JOIN traits USING (trait)
GROUP BY phylum, trait, size
ORDER BY size DESC, phylum, trait
