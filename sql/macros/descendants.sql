-- A concept and all below it by is_a; with parts := true, by part_of as well. Old identifiers are followed.
CREATE OR REPLACE MACRO descendants(concept, parts := false) AS TABLE
WITH RECURSIVE top AS MATERIALIZED (
    SELECT coalesce(concept_id, wanted) AS concept_id
    FROM (SELECT concept AS wanted) LEFT JOIN concept_aliases ON alias = wanted
),
part_links AS MATERIALIZED (
    FROM stored.concept_edges WHERE parts AND is_part
),
-- The concept, and each part of something below it. What lies under these by is_a is known already.
roots (root) AS (
    FROM top
    UNION SELECT child
    FROM roots LEFT JOIN stored.concept_ancestors ON ancestor_id = root
    JOIN part_links ON parent = coalesce(concept_id, root)
)
SELECT DISTINCT coalesce(concept_id, root) AS concept_id
FROM roots LEFT JOIN stored.concept_ancestors ON ancestor_id = root;
