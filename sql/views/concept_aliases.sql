-- Uses: concepts
CREATE OR REPLACE VIEW concept_aliases AS
WITH RECURSIVE steps AS (
    SELECT unnest(alt_ids) AS old, concept_id AS new FROM concepts
    UNION ALL SELECT concept_id, replaced_by FROM concepts WHERE replaced_by IS NOT NULL
),
reached (alias, concept_id) AS (
    FROM steps UNION SELECT alias, new FROM reached JOIN steps ON old = concept_id
)
SELECT
    alias,
    min(concept_id) AS concept_id
FROM reached
WHERE concept_id NOT IN (SELECT old FROM steps)
GROUP BY alias;

COMMENT ON VIEW concept_aliases IS
    'One row per identifier that a concept has taken over, by a merge or as an obsolete term''s replacement.';
COMMENT ON COLUMN concept_aliases.alias IS 'The old identifier.';
COMMENT ON COLUMN concept_aliases.concept_id IS 'The current one.';
