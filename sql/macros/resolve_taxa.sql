-- Usage: resolve_taxa(queries)
-- Uses: stored.current_taxa, stored.match_lineages, stored.match_names
CREATE OR REPLACE MACRO resolve_taxa(queries) AS TABLE
WITH as_names AS MATERIALIZED (
    SELECT *, status = 'unmatched' AND regexp_matches(query, '[;|]|^\W*\w{1,4}__|\(taxid \d') AS is_lineage
    FROM stored.match_names(queries)
),
matched AS (
    SELECT query, status, candidates FROM as_names WHERE NOT is_lineage
    UNION ALL
    SELECT query, status, candidates FROM stored.match_lineages((SELECT list(query) FROM as_names WHERE is_lineage))
)
SELECT
    matched.query AS query,
    taxon.tax_id AS tax_id,
    taxon.name AS name,
    taxon.rank AS rank,
    taxon.species_id AS species_id,
    CASE WHEN len(candidates) > 1 THEN 'ambiguous' ELSE status END AS status,
    CASE WHEN len(candidates) > 1 THEN candidates END AS candidates
FROM matched
LEFT JOIN stored.current_taxa AS taxon ON taxon.tax_id = CASE WHEN len(candidates) = 1 THEN candidates[1] END;

COMMENT ON MACRO TABLE resolve_taxa IS
    'One row per distinct name, tax id or lineage in a list: the taxon that it stands for, and how that was decided.';
