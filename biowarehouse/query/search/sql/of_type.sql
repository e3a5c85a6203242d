-- One row per article and publication type that $name names, or that MeSH puts under it.
-- An article without a PubMed record has a JATS type.
WITH mesh_types AS MATERIALIZED (
    SELECT ui, stored.folded(name) AS name, ancestors FROM stored.mesh WHERE starts_with(list_max(tree_numbers), 'V')
),
narrower AS (
    SELECT child.name
    FROM mesh_types AS parent JOIN mesh_types AS child ON list_contains(child.ancestors, parent.ui)
    WHERE parent.name = stored.folded($name)
),
types AS (
    SELECT doc_id, stored.folded(
        CASE type
            WHEN 'research-article' THEN 'Journal Article'
            WHEN 'review-article' THEN 'Review'
            WHEN 'case-report' THEN 'Case Reports'
            WHEN 'correction' THEN 'Published Erratum'
            ELSE type
        END
    ) AS name,
    stored.folded(type) AS as_written
    FROM (SELECT doc_id, unnest(publication_types) AS type FROM articles)
)
SELECT doc_id
FROM types
WHERE stored.folded($name) IN (name, as_written)
    OR name IN (FROM narrower)
    OR $is_prefix AND starts_with(name, stored.folded($name));
