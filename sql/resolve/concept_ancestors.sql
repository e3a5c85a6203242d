-- One row per concept and ancestor by is_a.
-- Breadth first, so each pair is met at its shortest distance, and a cycle ends the walk.
WITH RECURSIVE edges AS MATERIALIZED (
    FROM stored.concept_edges WHERE NOT is_part
),
walk (concept_id, ancestor_id, distance) USING KEY (concept_id, ancestor_id) AS (
    SELECT concept_id, concept_id, 0 FROM concepts
    UNION ALL
    SELECT DISTINCT walk.concept_id, parent, walk.distance + 1
    FROM walk JOIN edges ON child = walk.ancestor_id
    ANTI JOIN recurring.walk AS seen ON seen.concept_id = walk.concept_id AND seen.ancestor_id = parent
)
FROM walk ORDER BY ancestor_id, concept_id
