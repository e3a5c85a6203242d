-- Uses: stored.concept_ancestors
CREATE OR REPLACE VIEW concept_ancestors AS
FROM stored.concept_ancestors;

COMMENT ON VIEW concept_ancestors IS 'One row per concept and ancestor by is_a. A concept is its own ancestor.';
