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
known AS MATERIALIZED (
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
    SELECT tax_id, genus_id, domain || '/' || family AS family
    FROM stored.current_taxa JOIN (SELECT unnest(list(DISTINCT tax_id)) AS tax_id FROM known) USING (tax_id)
),
-- The species that answer for each genus and family that is asked about.
members AS (
    SELECT tax_id, 'genus' AS basis, genus_id::VARCHAR AS clade
    FROM placed JOIN (SELECT DISTINCT genus_id FROM asked) USING (genus_id)
    UNION ALL
    SELECT tax_id, 'family', family FROM placed JOIN (SELECT DISTINCT family FROM asked) USING (family)
),
clades AS (
    SELECT
        basis, clade, trait, round(avg(probability), 12) AS probability, count(*) AS n_species,
        count(*) FILTER (is_label) AS n_labelled, count(*) FILTER (probability >= 0.5) AS n_positive
    FROM members JOIN known USING (tax_id)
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
