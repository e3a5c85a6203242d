-- Usage: resolve_taxa(queries)
-- Uses: stored.match_lineages, stored.match_names, stored.taxa_of
CREATE OR REPLACE MACRO resolve_taxa(queries) AS TABLE
WITH as_names AS MATERIALIZED (
    SELECT *, status = 'unmatched' AND regexp_matches(query, '[;|]|^\W*\w{1,4}__|\(taxid \d') AS is_lineage
    FROM stored.match_names(queries)
),
-- Gathered in one list, which DuckDB takes for a few rows; see match_lineages.
names_and_lineages AS (
    SELECT unnest(list(matched), max_depth := 2)
    FROM (
        SELECT query, status, candidates FROM as_names WHERE NOT is_lineage
        UNION ALL FROM stored.match_lineages((SELECT list(query) FROM as_names WHERE is_lineage))
    ) AS matched
)
FROM stored.taxa_of('names_and_lineages');

COMMENT ON MACRO TABLE resolve_taxa IS
    'One row per distinct name, tax id or lineage in a list: the taxon that it stands for, and how that was decided.';
