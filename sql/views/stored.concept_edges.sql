-- Uses: concept_aliases, concepts
CREATE OR REPLACE VIEW stored.concept_edges AS
SELECT child, coalesce(concept_id, parent) AS parent, is_part
FROM (
    SELECT concept_id AS child, unnest(parents) AS parent, false AS is_part FROM concepts
    UNION ALL SELECT concept_id, unnest(part_of), true FROM concepts
)
LEFT JOIN concept_aliases ON alias = parent;

COMMENT ON VIEW stored.concept_edges IS 'One row per is_a or part_of link, with the parent by its current identifier.';
