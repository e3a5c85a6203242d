-- One row per label set, species and trait.
-- Strains and merged ids vote for their species. Without enough agreement, the value is null: a conflict.
WITH counted AS (
    SELECT
        label_set, tax_id, trait, count(*) FILTER (value) AS n_yes, count(*) FILTER (NOT value) AS n_no,
        max(agreement) AS needed, string_agg(DISTINCT origin, ';' ORDER BY origin) AS origin
    FROM stored.label_rows JOIN stored.taxon_matches USING (taxon)
    WHERE tax_id IS NOT NULL
    GROUP BY ALL
),
sets AS (
    -- Rows without the mark were read by a release that kept ProTraits' values, in its own table and in Madin's.
    -- ProTraits is known by its name, or by a trait that only it spells so.
    SELECT
        label_set,
        coalesce(
            bool_or(predicted),
            regexp_matches(label_set, '(?i)^(protraits|madin$|condensed_(species|traits))')
            OR bool_or(trait = 'esterase_lipase__c8')
        ) AS predicted
    FROM stored.label_rows
    GROUP BY label_set
)
SELECT
    label_set, tax_id, trait, stored.verdict(n_yes, n_no, needed) AS value,
    coalesce(origin, label_set) AS origin, n_yes, n_no, predicted
FROM counted JOIN sets USING (label_set)
ORDER BY label_set, tax_id, trait
