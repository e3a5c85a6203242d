-- A concept and all below it by is_a; with parts := true, by part_of as well. Old identifiers are followed.
CREATE OR REPLACE MACRO descendants(concept, parts := false) AS TABLE
WITH RECURSIVE edges AS MATERIALIZED (
    FROM stored.concept_edges WHERE parts OR NOT is_part
),
below (concept_id) AS (
    SELECT coalesce(concept_id, wanted) FROM (SELECT concept AS wanted) LEFT JOIN concept_aliases ON alias = wanted
    UNION SELECT child FROM below JOIN edges ON parent = concept_id
)
FROM below;
