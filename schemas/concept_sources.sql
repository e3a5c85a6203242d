CREATE TABLE shape.concept_sources (
    concept_id VARCHAR,
    ontology VARCHAR
);

COMMENT ON TABLE shape.concept_sources IS
    'One row per concept: the loaded file whose definition of it is in force. Resolved at commit.';
COMMENT ON COLUMN shape.concept_sources.concept_id IS 'Such as GO:0008150.';
COMMENT ON COLUMN shape.concept_sources.ontology IS
    'The newest file that defines it; an annotation set''s own file only if no other does.';
