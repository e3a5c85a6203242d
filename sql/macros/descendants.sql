-- Usage: descendants(concept, parts := false)
-- Uses: concept_aliases, stored.concept_ancestors, stored.concept_edges, stored.ontology_terms, stored.refusal
CREATE OR REPLACE MACRO descendants(concept, parts := false) AS TABLE
WITH RECURSIVE top AS MATERIALIZED (
    SELECT coalesce(concept_id, wanted) AS concept_id
    FROM (SELECT concept::VARCHAR AS wanted) LEFT JOIN concept_aliases ON alias = wanted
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
),
reached AS MATERIALIZED (
    SELECT root, concept_id FROM roots LEFT JOIN stored.concept_ancestors ON ancestor_id = root
),
-- Each concept is its own ancestor. One that another ontology defines is known by its children or parts.
tally AS MATERIALIZED (
    SELECT min(root) AS wanted, count(*) = 1 AND count(concept_id) = 0 AS is_unknown FROM reached
),
unknown_concepts AS (
    SELECT 'concept' AS what, wanted, format('Unknown concept ''{}''.', wanted) AS complaint,
        'No ontology is loaded. Ingest an OBO file, or fetch one.' AS remedy
    FROM tally
    WHERE is_unknown AND wanted IS NOT NULL
),
valid_concepts AS (
    SELECT 'concept' AS what, unnest([concept_id, name]) AS label, concat(concept_id, ' (' || name || ')') AS shown
    FROM stored.ontology_terms
)
SELECT DISTINCT coalesce(concept_id, root) AS concept_id FROM reached, tally WHERE NOT is_unknown
UNION ALL FROM stored.refusal('unknown_concepts', 'valid_concepts');

COMMENT ON MACRO TABLE descendants IS
    'A concept and all below it by is_a; with parts := true, by part_of as well. Old identifiers are followed.';
