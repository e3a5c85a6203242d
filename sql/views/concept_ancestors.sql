-- One row per concept and ancestor by is_a. A concept is its own ancestor.
CREATE OR REPLACE VIEW concept_ancestors AS
FROM stored.concept_ancestors;
