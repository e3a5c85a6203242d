-- One row per concept: the loaded file whose definition of it is in force. Resolved at commit.
CREATE TABLE shape.concept_sources (
    concept_id VARCHAR,  -- Such as GO:0008150.
    ontology VARCHAR  -- The newest file that defines it; an annotation set's own file only if no other does.
);
