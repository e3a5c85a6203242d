-- One row per identifier that a concept has taken over, by a merge or as an obsolete term's replacement.
CREATE OR REPLACE VIEW concept_aliases AS
SELECT
    alias,  -- The old identifier.
    min(concept_id) AS concept_id  -- The current one.
FROM (
    SELECT unnest(alt_ids) AS alias, coalesce(replaced_by, concept_id) AS concept_id FROM concepts
    UNION ALL SELECT concept_id, replaced_by FROM concepts WHERE replaced_by IS NOT NULL
)
GROUP BY alias;
