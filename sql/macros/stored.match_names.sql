-- Uses: stored.current_taxa, stored.taxon_key, stored.taxon_keys
CREATE OR REPLACE MACRO stored.match_names(queries) AS TABLE
WITH given AS MATERIALIZED (
    SELECT query, stored.taxon_key(query) AS key
    FROM (SELECT DISTINCT listed::VARCHAR AS query FROM (SELECT unnest([queries], recursive := true) AS listed))
    WHERE query IS NOT NULL
),
attempts AS MATERIALIZED (
    SELECT query, key, false AS is_shortened FROM given
    UNION ALL
    -- A strain that NCBI does not list still belongs to its species.
    SELECT query, regexp_extract(key, '^([a-z]+ [a-z-]{3,}) ', 1), true
    FROM given
    WHERE regexp_matches(key, '^[a-z]+ [a-z-]{3,} ') AND NOT regexp_matches(key, 'phage|virus|symbiont|group|complex| x ')
),
hits AS (
    -- The lowest priority wins: an id, a scientific name, a synonym, an authority; then the same for the binomial.
    SELECT query, tax_id, 'id' AS status, 0 AS priority
    FROM given JOIN stored.current_taxa ON tax_id = CASE WHEN regexp_full_match(key, '\d{1,18}') THEN key::BIGINT END
    UNION ALL
    SELECT
        query,
        tax_id,
        CASE
            WHEN name_class IN ('merged', 'deleted') THEN name_class
            WHEN is_shortened THEN 'binomial'
            WHEN name_class = 'scientific name' THEN 'name'
            ELSE 'synonym'
        END,
        CASE name_class WHEN 'scientific name' THEN 1 WHEN 'authority' THEN 3 ELSE 2 END + 3 * is_shortened::INTEGER
    FROM stored.taxon_keys JOIN attempts USING (key)
),
best AS (
    SELECT query, min(status) AS status, list_sort(list_distinct(list(tax_id))) AS candidates
    FROM (FROM hits QUALIFY priority = min(priority) OVER (PARTITION BY query))
    GROUP BY query
)
SELECT given.query AS query, coalesce(status, 'unmatched') AS status, candidates
FROM given LEFT JOIN best ON best.query = given.query;

COMMENT ON MACRO TABLE stored.match_names IS
    'One row per distinct name or tax id in a list: the taxa that it may stand for, and how it matched.';
