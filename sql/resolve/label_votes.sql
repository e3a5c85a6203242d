-- Strains and merged ids vote for their species. Without enough agreement, the value is null: a conflict.
WITH counted AS (
    SELECT
        label_set, tax_id, trait, count(*) FILTER (value) AS n_yes, count(*) FILTER (NOT value) AS n_no,
        max(agreement) AS needed, string_agg(DISTINCT origin, ';' ORDER BY origin) AS origin
    FROM stored.label_rows JOIN stored.taxon_matches USING (taxon)
    WHERE tax_id IS NOT NULL
    GROUP BY ALL
)
SELECT
    label_set, tax_id, trait,
    CASE WHEN n_yes <> n_no AND greatest(n_yes, n_no) / (n_yes + n_no) >= needed THEN n_yes > n_no END AS value,
    coalesce(origin, label_set) AS origin, n_yes, n_no
FROM counted
ORDER BY label_set, tax_id, trait
