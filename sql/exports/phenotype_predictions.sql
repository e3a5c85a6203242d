-- Predictions with their species' names and lineage, and the reasons for each.
WITH reasons AS (
    SELECT
        run, tax_id, trait, any_value(rests_on) AS rests_on,
        string_agg(text || coalesce(' [' || doc_id || ']', ''), ' | ' ORDER BY support DESC, doc_id, sentence) AS evidence
    FROM phenotype_evidence
    WHERE list_contains(getvariable('runs'), run)
    GROUP BY run, tax_id, trait
)
SELECT
    run, tax_id, species, found.* EXCLUDE (run, tax_id), rests_on, evidence,
    domain, phylum, class, "order", family, genus
FROM (FROM phenotype_predictions WHERE list_contains(getvariable('runs'), run)) AS found
LEFT JOIN lineage USING (tax_id)
LEFT JOIN reasons USING (run, tax_id, trait)
ORDER BY run, species, tax_id, query, trait
