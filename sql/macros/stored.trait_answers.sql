-- Uses: stored.current_taxa
CREATE OR REPLACE MACRO stored.trait_answers(wanted, labels, predictions) AS TABLE
-- Each argument names a relation.
--   wanted: tax_id, of any rank     labels: tax_id, trait, value     predictions: tax_id, trait, probability
WITH asked AS MATERIALIZED (
    -- A family's name may recur in another domain.
    SELECT
        tax_id, CASE WHEN name IS NULL THEN tax_id ELSE species_id END AS species_id, genus_id,
        domain || '/' || family AS family
    FROM (SELECT unnest(list(DISTINCT tax_id)) AS tax_id FROM query_table(wanted)) LEFT JOIN stored.current_taxa USING (tax_id)
),
-- One row per species and trait: its label, unless its label sets disagree; else its prediction.
stated AS MATERIALIZED (
    SELECT
        tax_id, trait, coalesce(min(label) = max(label), false) AS is_label,
        CASE WHEN is_label THEN min(label) ELSE min(predicted) END AS probability
    FROM (
        SELECT tax_id, trait, value::DOUBLE AS label, NULL AS predicted FROM query_table(labels)
        UNION ALL SELECT tax_id, trait, NULL, probability FROM query_table(predictions)
    )
    GROUP BY tax_id, trait
    HAVING is_label OR count(predicted) > 0
),
placed AS MATERIALIZED (
    SELECT
        tax_id, domain, genus_id, domain || '/' || family AS family,
        regexp_matches(name, '(^| )(sp\.|bacterium|archaeon|uncultured)( |$)') AS is_unnamed
    FROM stored.current_taxa JOIN (SELECT unnest(list(DISTINCT tax_id)) AS tax_id FROM stated) USING (tax_id)
),
-- A run scores any text, also that of a host or a virus. That counts only if the trait has labels in their domain.
known AS MATERIALIZED (
    SELECT tax_id, trait, is_label, probability
    FROM stated LEFT JOIN placed USING (tax_id)
    QUALIFY (domain IN ('Eukaryota', 'Viruses')) IS NOT TRUE OR bool_or(is_label) OVER (PARTITION BY trait, domain)
),
-- The species that answer for each genus and family that is asked about.
members AS (
    SELECT tax_id, 'genus' AS basis, genus_id::VARCHAR AS clade, is_unnamed
    FROM placed JOIN (SELECT DISTINCT genus_id FROM asked) USING (genus_id)
    UNION ALL
    SELECT tax_id, 'family', family, is_unnamed FROM placed JOIN (SELECT DISTINCT family FROM asked) USING (family)
),
-- An isolate such as "Akkermansia sp. KLE1605" has no description, so it votes only where no named species does.
votes AS (
    FROM members JOIN known USING (tax_id) QUALIFY is_unnamed = bool_and(is_unnamed) OVER (PARTITION BY basis, clade, trait)
),
clades AS (
    SELECT
        basis, clade, trait, round(avg(probability), 12) AS probability, count(*) AS n_species,
        count(*) FILTER (is_label) AS n_labelled, count(*) FILTER (probability >= 0.5) AS n_positive
    FROM votes
    GROUP BY basis, clade, trait
),
answers AS (
    SELECT
        asked.tax_id, trait, probability, CASE WHEN is_label THEN 'label' ELSE 'prediction' END AS basis, 1 AS n_species,
        is_label::INTEGER AS n_labelled, (probability >= 0.5)::INTEGER AS n_positive, 0 AS distance
    FROM asked JOIN known ON known.tax_id = species_id
    UNION ALL
    SELECT tax_id, trait, probability, basis, n_species, n_labelled, n_positive, CASE WHEN basis = 'genus' THEN 1 ELSE 2 END
    FROM (SELECT tax_id, unnest(['genus', 'family']) AS basis, unnest([genus_id::VARCHAR, family]) AS clade FROM asked)
    JOIN clades USING (basis, clade)
)
SELECT
    * EXCLUDE (distance),
    CASE WHEN distance > 0 THEN greatest(n_positive, n_species - n_positive) / n_species END AS agreement
FROM answers
QUALIFY distance = min(distance) OVER (PARTITION BY tax_id, trait);

COMMENT ON MACRO TABLE stored.trait_answers IS
    'One row per taxon and trait that has an answer: its species'' own, else the mean over its genus, else its family.';
