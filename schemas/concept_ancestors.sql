CREATE TABLE shape.concept_ancestors (
    concept_id VARCHAR,
    ancestor_id VARCHAR,
    distance INTEGER
);

COMMENT ON TABLE shape.concept_ancestors IS
    'One row per concept and ancestor by is_a. A concept is its own ancestor. Resolved at commit.';
COMMENT ON COLUMN shape.concept_ancestors.concept_id IS 'Such as GO:0008150.';
COMMENT ON COLUMN shape.concept_ancestors.ancestor_id IS 'It, or a concept above it.';
COMMENT ON COLUMN shape.concept_ancestors.distance IS 'Steps on the shortest path.';
