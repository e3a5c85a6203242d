-- What each MeSH name, entry term, identifier or tree number stands for. An unknown one is an error.
CREATE OR REPLACE MACRO mesh_lookup(terms) AS TABLE
WITH given AS (
    SELECT unnest([terms], recursive := true) AS term
),
labels AS (
    SELECT ui, name, unnest([ui, name] || tree_numbers) AS label, 1 AS doubt FROM stored.mesh
    UNION ALL SELECT ui, name, unnest(entry_terms), 2 FROM stored.mesh
    UNION ALL SELECT ui, name, unnest([ui, name] || entry_terms), 3 FROM mesh_supplements
),
found AS (
    SELECT term, ui, name
    FROM given JOIN labels ON lower(label) = lower(trim(term))
    QUALIFY doubt = min(doubt) OVER (PARTITION BY term)
),
nearest AS (
    SELECT term, name, max(jaro_winkler_similarity(lower(label), lower(term))) AS closeness
    FROM (FROM given ANTI JOIN found USING (term)) LEFT JOIN labels ON label IS NOT NULL
    GROUP BY ALL
),
complaints AS (
    SELECT CASE
        WHEN count(name) = 0 THEN 'No MeSH is loaded. Ingest a descriptor file, such as desc2024.xml.gz.'
        ELSE format('Unknown MeSH term ''{}''. Nearest: {}.', term, array_to_string(arg_max(name, closeness, 5), '; '))
    END AS complaint
    FROM nearest
    GROUP BY term
)
SELECT DISTINCT term, ui, name FROM found
UNION ALL SELECT NULL, NULL, NULL FROM complaints WHERE error(complaint);
