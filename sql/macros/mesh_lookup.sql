-- Usage: mesh_lookup(terms)
-- Uses: mesh_supplements, stored.mesh, stored.refusal
CREATE OR REPLACE MACRO mesh_lookup(terms) AS TABLE
WITH given AS (
    SELECT unnest([terms], recursive := true) AS term
),
labels AS (
    -- Where a term matches several labels, the lowest priority wins.
    SELECT ui, name, unnest([ui, name] || tree_numbers) AS label, 1 AS priority FROM stored.mesh
    UNION ALL SELECT ui, name, unnest(entry_terms), 2 FROM stored.mesh
    UNION ALL SELECT ui, name, unnest([ui, name] || entry_terms), 3 FROM mesh_supplements
),
matched AS (
    SELECT term, ui, name
    FROM given JOIN labels ON lower(label) = lower(trim(term))
    QUALIFY priority = min(priority) OVER (PARTITION BY term)
),
unknown_terms AS (
    SELECT 'term' AS what, term AS wanted, format('Unknown MeSH term ''{}''.', term) AS complaint,
        'No MeSH is loaded. Ingest a descriptor file, such as desc2024.xml.gz.' AS remedy
    FROM given ANTI JOIN matched USING (term)
    WHERE term IS NOT NULL
),
valid_terms AS (SELECT 'term' AS what, label, name AS shown FROM labels),
refusals AS MATERIALIZED (FROM stored.refusal('unknown_terms', 'valid_terms'))
-- The known terms wait for the check, or they might fill an outer LIMIT first.
SELECT DISTINCT term, ui, name FROM matched WHERE (SELECT count(*) FROM refusals) = 0
UNION ALL SELECT refusal, refusal, refusal FROM refusals;

COMMENT ON MACRO TABLE mesh_lookup IS
    'What each MeSH name, entry term, identifier or tree number stands for. An unknown one is an error.';
