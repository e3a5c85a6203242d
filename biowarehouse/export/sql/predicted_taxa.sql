-- One row per prediction of the chosen runs, with its taxon's name. A curated label stands in place of a prediction.
SELECT run, query, tax_id, name, rank, trait, coalesce(label::DOUBLE, probability) AS probability
FROM phenotype_predictions LEFT JOIN taxa USING (tax_id)
WHERE list_contains(getvariable('runs'), run);
