-- One row per gold relation, event or equivalence.
CREATE TABLE shape.annotated_relations (
    annotation_set VARCHAR,  -- Name of the set.
    doc_id VARCHAR,  -- The document's identifier.
    relation_number INTEGER,  -- Its place among the document's relations, from 1.
    relation VARCHAR,  -- Its type, such as Lives_In.
    kind VARCHAR,  -- One of relation, event and equivalence.
    arguments STRUCT(role VARCHAR, concept_ids VARCHAR[], mention_type VARCHAR, text VARCHAR, spans STRUCT(start_char INTEGER, end_char INTEGER)[], relation_number INTEGER)[],  -- In order. Each is a mention; or concepts without text and spans; or another relation, by its number.
    attributes STRUCT(name VARCHAR, value VARCHAR)[]  -- Such as novel, Negation and Speculation.
);
