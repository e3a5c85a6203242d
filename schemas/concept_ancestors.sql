-- One row per concept and ancestor by is_a. A concept is its own ancestor. Resolved at commit.
CREATE TABLE shape.concept_ancestors (
    concept_id VARCHAR,  -- Such as GO:0008150.
    ancestor_id VARCHAR,  -- It, or a concept above it.
    distance INTEGER  -- Steps on the shortest path.
);
