-- One row per species of $tax_ids, with the names to search for: its scientific name, then its older binomials.
WITH wanted AS (
    SELECT unnest($tax_ids::BIGINT[]) AS tax_id
),
named AS (
    SELECT tax_id, label, name_class <> 'scientific name' AS is_synonym
    FROM taxon_names SEMI JOIN wanted USING (tax_id)
    WHERE name_class IN ('scientific name', 'synonym', 'equivalent name', 'authority')
),
ambiguous AS (
    SELECT label FROM taxon_names SEMI JOIN named USING (label) GROUP BY label HAVING min(tax_id) <> max(tax_id)
)
SELECT tax_id, list(label ORDER BY is_synonym, label) AS labels
FROM named
WHERE NOT is_synonym
    OR (regexp_full_match(label, '"?(Candidatus )?\[?[A-Z][a-z]+\]? [a-z]{3,}"?') AND label NOT IN (FROM ambiguous))
GROUP BY tax_id;
