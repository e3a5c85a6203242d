-- One row per taxon that a profile names, matched to the taxonomy in force.
WITH entries AS MATERIALIZED (
    SELECT *, try_cast(regexp_extract(lineage, '\(taxid (\d+)\)$', 1) AS BIGINT) AS stated_id FROM stored.profile_entries
),
-- A Kraken database that was built on GTDB or SILVA has ids of its own, which NCBI gives to other taxa.
id_checks AS (
    SELECT profile, bool_or(tax_id = stated_id) AS agrees
    FROM stored.taxon_keys JOIN (
        SELECT *, stored.taxon_key(regexp_extract(lineage, '(?:^|\|)(?:\w__)?([^|;]*) \(taxid \d+\)$', 1)) AS key
        FROM entries
        WHERE stated_id > 2
    ) USING (key)
    GROUP BY profile, entry
),
queried AS MATERIALIZED (
    SELECT entries.*, if(has_own_ids, regexp_replace(lineage, ' \(taxid \d+\)', '', 'g'), lineage) AS query
    FROM entries
    LEFT JOIN (SELECT profile, avg(agrees::INTEGER) < 0.5 AS has_own_ids FROM id_checks GROUP BY profile) USING (profile)
),
candidates AS MATERIALIZED (
    SELECT profile, entry, status, tax_id, name, rank, domain, n_candidates
    FROM (
        SELECT query, status, len(candidates) AS n_candidates, unnest(coalesce(candidates, [NULL])) AS candidate
        FROM stored.match_lineages((SELECT list(query) FROM queried))
    )
    JOIN queried USING (query)
    LEFT JOIN stored.current_taxa ON tax_id = candidate
),
-- A name without a lineage, such as Bacillus, is taken to be of the domain that two in three of the others are.
usual_domains AS (
    SELECT profile, domain, true AS is_usual
    FROM candidates
    WHERE n_candidates = 1 AND domain IS NOT NULL
    GROUP BY profile, domain
    QUALIFY 3 * count(*) >= 2 * sum(count(*)) OVER (PARTITION BY profile)
),
chosen AS (
    SELECT profile, entry, status, tax_id, name, rank
    FROM candidates LEFT JOIN usual_domains USING (profile, domain)
    WHERE coalesce(n_candidates, 1) = 1 OR is_usual
    QUALIFY count(*) OVER (PARTITION BY profile, entry) = 1
)
SELECT
    profile, entry, taxon, if(is_loaded, tax_id, stated_id) AS tax_id, name, rank,
    CASE WHEN NOT is_loaded AND status = 'unmatched' THEN 'no taxonomy' ELSE coalesce(status, 'ambiguous') END AS status
FROM entries LEFT JOIN chosen USING (profile, entry), (SELECT EXISTS (FROM stored.taxon_nodes) AS is_loaded)
ORDER BY profile, taxon, entry
