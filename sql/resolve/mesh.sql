-- One row per descriptor of the newest MeSH release loaded.
-- The newest release is the one in force: tree numbers of different years must not be mixed.
WITH descriptors AS MATERIALIZED (
    FROM stored.mesh_records WHERE coalesce(ui, 'D') LIKE 'D%'
),
newest AS MATERIALIZED (
    FROM descriptors WHERE release = (SELECT max(release) FROM descriptors)
),
named AS (
    -- The older tree files have no identifiers, so theirs come from whatever else pairs the name with one.
    SELECT name, arg_max(ui, (release, ui)) AS ui
    FROM (
        SELECT name, ui, release FROM descriptors
        UNION ALL SELECT name, ui, -2 FROM subset_descriptors
        UNION ALL SELECT h.name, h.ui, -1 FROM (SELECT unnest(headings) AS h FROM stored.current_records)
        WHERE getvariable('names_only')
    )
    GROUP BY name
),
merged AS MATERIALIZED (
    SELECT
        coalesce(newest.ui, named.ui) AS ui,
        min(name) AS name,
        list_sort(list_distinct(flatten(list(tree_numbers)))) AS tree_numbers,
        list_sort(list_distinct(flatten(list(entry_terms)))) AS entry_terms,
        min(release) AS release
    FROM newest LEFT JOIN named USING (name)
    GROUP BY 1, coalesce(newest.ui, named.ui, name)
),
places AS MATERIALIZED (
    SELECT coalesce(ui, name) AS key, unnest(tree_numbers) AS tree_number FROM merged
),
prefixes AS (
    -- Each level adds a dot and three digits.
    SELECT key, left(tree_number, unnest(range(3, length(tree_number) + 1, 4))) AS tree_number FROM places
),
above AS (
    SELECT prefixes.key, list_sort(list_distinct(list(places.key))) AS ancestors
    FROM prefixes JOIN places USING (tree_number)
    GROUP BY ALL
)
SELECT merged.*, coalesce(ancestors, [coalesce(ui, name)]) AS ancestors
FROM merged LEFT JOIN above ON above.key = coalesce(ui, name)
ORDER BY ui, name
