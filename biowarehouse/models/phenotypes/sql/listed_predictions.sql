-- One row per line of a list of species and trait, whether or not the line names a species.
SELECT predictions.* REPLACE (
    listed.query AS query, status AS match_status, trained_traits.trait AS trait, coalesce(basis, 'unmatched') AS basis
)
FROM temp.requested AS listed
CROSS JOIN trained_traits
LEFT JOIN (FROM temp.species_predictions UNION ALL BY NAME FROM temp.clade_predictions) AS predictions
    ON predictions.tax_id = coalesce(listed.tax_id, clade_id) AND predictions.trait = trained_traits.trait;
