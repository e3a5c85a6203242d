-- One row per name that may occur in prose, and head under which taxon-finder looks it up.
WITH sizes AS (
    SELECT tax_id, count(*) - 1 AS n_below
    FROM (SELECT unnest([genus_id, species_id]) AS tax_id FROM stored.current_taxa)
    GROUP BY tax_id
),
labels AS (
    SELECT tax_id, label, CASE
        WHEN name_class = 'scientific name' THEN 'name'
        WHEN name_class LIKE '%common name' THEN 'common name'
        WHEN name_class LIKE '%acronym' THEN 'acronym'
        ELSE 'synonym'
    END AS kind
    FROM taxon_names
    WHERE name_class NOT IN ('merged', 'deleted', 'includes')
        AND (name_class <> 'authority' OR regexp_full_match(label, '[A-Z][a-z]+ [a-z]+'))
    -- Salmonella's serovars are written as if they were species.
    UNION ALL
    SELECT tax_id, 'Salmonella ' || lower(regexp_extract(name, '\w+$')), 'synonym'
    FROM stored.current_taxa
    WHERE genus = 'Salmonella' AND regexp_full_match(name, 'Salmonella enterica subsp\. enterica serovar [A-Z][a-z]+')
),
-- Some former names of bacteria survive only in the names of their strains.
former_names AS (
    SELECT min(species_id) AS tax_id, regexp_extract(label, '^([A-Z][a-z]+ [a-z]{4,}) [A-Z]', 1) AS binomial, 'synonym' AS kind
    FROM labels JOIN stored.current_taxa USING (tax_id)
    WHERE labels.kind = 'synonym' AND domain = 'Bacteria' AND tax_id <> species_id AND binomial <> ''
    GROUP BY binomial
    HAVING min(species_id) = max(species_id)
),
distinct_labels AS (
    SELECT tax_id, trim(translate(replace(label, 'Candidatus ', ''), '[]"', ''), '''') AS label, min(kind) AS kind
    FROM (FROM labels UNION ALL FROM former_names ANTI JOIN labels ON label = binomial)
    GROUP BY ALL
),
described AS (
    SELECT
        label,
        tax_id,
        kind,
        rank,
        -- Newer dumps put viruses in no domain.
        CASE WHEN domain IS NULL AND regexp_matches(name || coalesce(family, ''), '(?i)vir(us|oid|id|ales)|phage')
            THEN 'Viruses' ELSE domain
        END AS domain,
        "order",
        genus_id,
        species_id,
        coalesce(n_below, 0)::INTEGER AS n_below
    FROM distinct_labels JOIN stored.current_taxa USING (tax_id) LEFT JOIN sizes USING (tax_id)
    -- These nodes hold sequences of unknown origin. "Adenovirus" and "mice" in a paper do not mean them.
    WHERE NOT regexp_matches(name, '^un(identified|cultured|classified) | sp\.$')
),
classified AS (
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
)
SELECT
    unnest(list_filter([
        CASE
            WHEN is_species OR is_virus OR kind = 'acronym'
                OR kind = 'common name' AND coalesce(genus_id, species_id) IS NOT NULL
                OR is_cellular AND species_id IS NULL AND regexp_full_match(label, '[A-Z][a-z]{2,}')
            THEN regexp_extract(lower(strip_accents(label)), '[a-z]+|[0-9]+')
        END,
        CASE WHEN is_species AND NOT label LIKE '% % %' THEN 'epithet ' || split_part(label, ' ', 2) END,
        CASE WHEN is_cellular AND NOT is_species AND species_id IS NOT NULL THEN CASE
            WHEN tax_id <> species_id THEN 'strain ' || species_id
            WHEN domain <> 'Eukaryota' AND label LIKE '% sp. %' THEN 'strain ' || genus_id
        END END,
        CASE WHEN is_virus AND species_id IS NOT NULL AND kind <> 'acronym' THEN CASE
            WHEN regexp_matches(label, '(?i)phage \S+$') THEN 'phage all'
            ELSE 'virus ' || regexp_replace(lower(label), '[^a-z0-9]', '', 'g')[:4]
        END END,
        CASE WHEN kind = 'common name' AND domain = 'Eukaryota' THEN 'common all' END
    ], lambda head: head <> '')) AS head,
    * EXCLUDE (is_cellular, is_species, is_virus)
FROM classified
ORDER BY head, tax_id, label
