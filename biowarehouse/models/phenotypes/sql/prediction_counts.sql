-- One row per way in which predictions were made, with how many there are, and of how many species.
SELECT
    CASE
        WHEN basis = 'text' THEN 'from text'
        WHEN basis = 'relatives' THEN 'from relatives alone'
        WHEN label IS NOT NULL AND fold IS NULL AND precision_of IS NULL THEN 'unanswered, as learnt without folds'
        ELSE 'unanswered, with neither text nor a labelled relative'
    END AS how,
    count(DISTINCT (tax_id, trait)) AS n_predictions,
    count(DISTINCT tax_id) AS n_species
FROM temp.species_predictions
WHERE tax_id IS NOT NULL
GROUP BY how
ORDER BY n_predictions DESC, how;
