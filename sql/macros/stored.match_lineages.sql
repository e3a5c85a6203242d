-- Uses: stored.current_taxa, stored.lineage_keys, stored.taxon_keys
CREATE OR REPLACE MACRO stored.match_lineages(queries) AS TABLE
WITH lineage_attempts AS MATERIALIZED (
    FROM stored.lineage_keys(queries)
),
-- DuckDB takes the attempts for millions of rows, and would build its joins on the whole taxonomy. It takes one list
-- for a few, so the taxonomy is first cut down by lists of the keys and ids that are wanted.
wanted_names AS MATERIALIZED (
    FROM stored.taxon_keys JOIN (SELECT unnest(list(DISTINCT key)) AS key FROM lineage_attempts) USING (key)
),
keyed AS MATERIALIZED (
    SELECT lineage_attempts.*, tax_id, name_class
    FROM wanted_names JOIN lineage_attempts USING (key)
    WHERE (name_class = 'merged') = (how = 'id')
    UNION ALL
    SELECT *, try_cast(key AS BIGINT), 'id' FROM lineage_attempts WHERE how = 'id'
),
wanted_nodes AS MATERIALIZED (
    FROM stored.current_taxa JOIN (SELECT unnest(list(DISTINCT tax_id)) AS tax_id FROM keyed) USING (tax_id)
),
-- One row per rank of a lineage and taxon that it may name.
namesakes AS MATERIALIZED (
    SELECT
        keyed.*, name, rank, domain, phylum, family, species_id IS NOT NULL AS is_species,
        list_filter([
            CASE WHEN rank <> 'domain' THEN domain END,
            CASE WHEN rank <> 'phylum' THEN phylum END,
            CASE WHEN rank <> 'class' THEN class END,
            CASE WHEN rank <> 'order' THEN "order" END,
            CASE WHEN rank <> 'family' THEN family END,
            CASE WHEN rank <> 'genus' THEN genus END
        ], lambda ancestor: ancestor IS NOT NULL) AS ancestors
    FROM wanted_nodes JOIN keyed USING (tax_id)
    WHERE how = 'id' OR CASE
        WHEN how = 'ancestor' THEN species_id IS NULL AND name_class NOT LIKE '%common name'
        WHEN prefix = 's' OR how IN ('epithet', 'binomial') THEN species_id IS NOT NULL
        ELSE prefix IN ('', 'x') OR species_id IS NULL
    END
),
ranks AS (
    SELECT
        query, depth,
        -- Bacteria is a genus of stick insects too.
        coalesce(min(domain) FILTER (rank = 'domain'), CASE WHEN min(domain) = max(domain) THEN min(domain) END) AS own_domain,
        min(name) FILTER (rank = 'phylum') AS own_phylum,
        list(DISTINCT name) FILTER (rank IN ('domain', 'phylum', 'class', 'order', 'family', 'genus')) AS own_names
    FROM namesakes
    GROUP BY query, depth
),
contexts AS (
    SELECT
        query, depth,
        first_value(own_domain IGNORE NULLS) OVER (PARTITION BY query ORDER BY depth) AS stated_domain,
        min(own_phylum) OVER above AS stated_phylum,
        coalesce(flatten(list(own_names) OVER above), []) AS names_above,
        last_value(own_names IGNORE NULLS) OVER above AS nearest_names
    FROM ranks
    WINDOW above AS (PARTITION BY query ORDER BY depth ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
),
fitting AS (
    FROM namesakes JOIN contexts USING (query, depth)
    WHERE how = 'id' OR (
        (domain = stated_domain OR stated_domain IS NULL)
        -- Taxonomies disagree about the phyla of bacteria, but a fungus is never a plant.
        AND (domain = 'Eukaryota' AND phylum <> stated_phylum) IS NOT TRUE
        AND NOT (is_piece AND rank = 'genus' AND parent IS NOT NULL AND NOT list_contains(names_above, coalesce(family, '')))
        -- SILVA's species is what a sequence's submitter called it, and may be a host or another genus altogether.
        AND (
            NOT is_species OR nearest_names IS NULL OR list_has_any(nearest_names, ancestors)
            OR contains(parent, split_part(key, ' ', 1)) OR contains(query, '|')
        )
    )
    QUALIFY rank() OVER (
        PARTITION BY query, depth
        ORDER BY
            effort, len(list_intersect(ancestors, names_above)) DESC, rank[1] = replace(prefix, 'k', 'd') DESC,
            CASE name_class WHEN 'scientific name' THEN 1 WHEN 'authority' THEN 3 ELSE 2 END
    ) = 1
),
by_rank AS (
    SELECT
        query, depth,
        -- Where a phylum and its class share a name, the higher is right for both.
        CASE
            WHEN count(DISTINCT (domain, phylum)) = 1 AND count(DISTINCT rank) = count(DISTINCT tax_id)
                THEN [arg_min(tax_id, (len(ancestors), tax_id))]
            ELSE list_sort(list(DISTINCT tax_id))
        END AS candidates,
        min(CASE
            WHEN NOT is_last THEN 'ancestor'
            WHEN how = 'id' THEN name_class
            WHEN how NOT IN ('name', 'epithet') THEN how
            WHEN name_class = 'scientific name' THEN 'name'
            ELSE 'synonym'
        END) AS status,
        bool_or(is_species AND parent IS NULL AND prefix = '' AND how <> 'id' AND NOT is_last) AS begins_a_list
    FROM fitting
    GROUP BY query, depth
),
deepest AS (
    SELECT query, arg_max({'status': status, 'candidates': candidates}, (len(candidates) = 1, depth)) AS chosen
    FROM by_rank
    GROUP BY query
    HAVING NOT bool_or(begins_a_list)  -- Species with semicolons between them are no lineage.
),
-- 16S databases file plastids under the Cyanobacteria, and mitochondria under the Rickettsiales.
kinds AS (
    SELECT
        query, bool_or(NOT is_placeholder) AS is_named,
        bool_or(regexp_full_match(whole, '(unclassified )?(chloroplast|mitochondria)( (or|fa|ge|unclassified))?')) AS is_organelle
    FROM lineage_attempts
    GROUP BY query
)
SELECT
    query,
    CASE
        WHEN is_organelle THEN 'organelle'
        ELSE coalesce(chosen.status, CASE WHEN is_named THEN 'unmatched' ELSE 'unclassified' END)
    END AS status,
    CASE WHEN NOT is_organelle THEN chosen.candidates END AS candidates
FROM (SELECT DISTINCT unnest(queries) AS query) LEFT JOIN kinds USING (query) LEFT JOIN deepest USING (query);

COMMENT ON MACRO TABLE stored.match_lineages IS
    'As match_names, for lineages: the deepest rank that names one taxon which agrees with the ranks above it.';
