-- One row per name that may occur in prose, and head under which taxon-finder looks it up.
WITH nodes AS MATERIALIZED (
    SELECT tax_id, name, rank, "order", genus_id, species_id, CASE
        -- Newer dumps put viruses in no domain.
        WHEN domain IS NULL AND regexp_matches(name || coalesce(family, ''), '(?i)vir(us|oid|id|ales)|phage') THEN 'Viruses'
        ELSE domain
    END AS domain
    FROM stored.current_taxa
    -- These nodes hold sequences of unknown origin, or specimens. "Adenovirus" and "mice" in a paper do not mean them.
    WHERE NOT regexp_matches(name, '^un(identified|cultured|classified) ') AND name NOT LIKE '% sp.'
        AND NOT (current_taxa.domain IS NOT DISTINCT FROM 'Eukaryota' AND name LIKE '% sp. %')
),
sizes AS (
    SELECT tax_id, count(*)::INTEGER - 1 AS n_below
    FROM (SELECT unnest([genus_id, species_id]) AS tax_id FROM nodes)
    GROUP BY tax_id
    HAVING n_below > 0
),
other_names AS MATERIALIZED (
    SELECT tax_id, label, domain, species_id, CASE
        WHEN name_class LIKE '%common name' THEN 'common name'
        WHEN name_class LIKE '%acronym' THEN 'acronym'
        ELSE 'synonym'
    END AS kind
    FROM taxon_names JOIN nodes USING (tax_id)
    WHERE name_class NOT IN ('scientific name', 'merged', 'deleted', 'includes') AND label <> name
        AND (name_class <> 'authority' OR regexp_full_match(label, '[A-Z][a-z]+ [a-z]+'))
),
-- Some former names of bacteria survive only in the names of their strains.
former_names AS (
    SELECT min(species_id) AS tax_id, regexp_extract(label, '^([A-Z][a-z]+ [a-z]{4,}) [A-Z]', 1) AS binomial
    FROM other_names
    WHERE kind = 'synonym' AND domain = 'Bacteria' AND tax_id <> species_id AND binomial <> ''
    GROUP BY binomial
    HAVING min(species_id) = max(species_id)
),
added_names AS (
    SELECT DISTINCT tax_id, label, kind FROM other_names
    UNION ALL
    SELECT tax_id, binomial, 'synonym'
    FROM former_names ANTI JOIN other_names ON label = binomial ANTI JOIN nodes ON name = binomial
    -- Salmonella's serovars are written as if they were species.
    UNION ALL
    SELECT tax_id, 'Salmonella ' || lower(regexp_extract(name, '\w+$')), 'synonym'
    FROM nodes
    WHERE name LIKE 'Salmonella enterica subsp. enterica serovar %' AND regexp_matches(name, 'serovar [A-Z][a-z]+$')
),
described AS (
    SELECT
        CASE WHEN regexp_matches(label, '^Candidatus |["''\[]')
            THEN trim(translate(replace(label, 'Candidatus ', ''), '[]"', ''), '''') ELSE label
        END AS label,
        tax_id, kind, rank, domain, "order", genus_id, species_id, coalesce(n_below, 0) AS n_below
    FROM (SELECT name AS label, 'name' AS kind, * FROM nodes UNION ALL BY NAME FROM added_names JOIN nodes USING (tax_id))
    LEFT JOIN sizes USING (tax_id)
),
classified AS MATERIALIZED (
    SELECT
        *,
        kind IN ('name', 'synonym') AND domain <> 'Viruses' AS is_cellular,
        is_cellular AND species_id IS NOT NULL
            AND regexp_full_match(label, '[A-Z][a-z]+ (x )?[a-z]{2,}(-[a-z]+)?( (subsp\. )?[a-z]{3,}(-[a-z]+)?)?')
            AND NOT regexp_matches(label, ' (sp|of|.*bacterium|archaeon|.*symbiont|.*plasma|complex|group)\b')
            AS is_species,
        domain = 'Viruses' AND regexp_full_match(label, '[^/(:,]{3,70}') AND label NOT LIKE '% sp.%'
            AND (species_id IS NOT NULL OR rank = 'genus' OR regexp_full_match(label, '[A-Z][a-z]+')) AS is_virus
    FROM described
    WHERE domain IS NOT NULL
),
-- A designation follows the last rank in a strain's name, or else its species.
strains AS (
    SELECT *,
        CASE WHEN tax_id <> species_id THEN species_id WHEN label LIKE '% sp. %' THEN genus_id END AS parent_id,
        unnest(string_split(regexp_replace(
            label,
            '^.*\b(substr|str|strain|serovar|serotype|biovar|pv|bv|var|f\. sp)\.? |^\S+ \S+ (subsp\. \S+ )?',
            ''
        ), ' = ')) AS designation
    FROM classified
    WHERE is_cellular AND NOT is_species AND species_id IS NOT NULL AND parent_id IS NOT NULL
),
headed AS (
    SELECT regexp_extract(lower(strip_accents(label)), '[a-z]+|[0-9]+') AS head, *
    FROM classified
    WHERE is_species OR is_virus OR kind = 'acronym'
        OR kind = 'common name' AND coalesce(genus_id, species_id) IS NOT NULL
        OR is_cellular AND species_id IS NULL AND regexp_full_match(label, '[A-Z][a-z]{2,}')
    UNION ALL
    SELECT 'epithet ' || split_part(label, ' ', 2), * FROM classified WHERE is_species AND label NOT LIKE '% % %'
    -- A strain lies under its species; or under its genus, if it has a name such as "Synechocystis sp. PCC 6803".
    UNION ALL
    SELECT
        unnest([
            'strain ' || parent_id,
            'variety ' || lower(nullif(regexp_extract(label, '^(\S+ \S+) (pv|bv|var|f\. sp)\. \S+$', 1), '')),
            CASE WHEN regexp_full_match(designation, '[A-Z]{3,5} \d{3,}') THEN 'deposit all' END
        ]),
        * EXCLUDE (parent_id, designation) REPLACE (regexp_replace(lower(designation), '[^a-z0-9]', '', 'g') AS label)
    FROM strains
    UNION ALL
    SELECT CASE
        WHEN regexp_matches(label, '(?i)phage \S+$') THEN 'phage all'
        ELSE 'virus ' || regexp_replace(lower(label), '[^a-z0-9]', '', 'g')[:4]
    END, *
    FROM classified
    WHERE is_virus AND species_id IS NOT NULL AND kind <> 'acronym'
    UNION ALL
    SELECT 'common all', * FROM classified WHERE kind = 'common name' AND domain = 'Eukaryota'
)
SELECT * EXCLUDE (is_cellular, is_species, is_virus) FROM headed WHERE head <> '' ORDER BY head, tax_id, label
