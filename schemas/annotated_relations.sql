CREATE TABLE shape.annotated_relations (
    annotation_set VARCHAR,
    doc_id VARCHAR,
    relation_number INTEGER,
    relation VARCHAR,
    kind VARCHAR,
    arguments STRUCT(role VARCHAR, concept_ids VARCHAR[], mention_type VARCHAR, text VARCHAR, spans STRUCT(start_char INTEGER, end_char INTEGER)[], relation_number INTEGER)[],
    attributes STRUCT(name VARCHAR, value VARCHAR)[]
);

COMMENT ON TABLE shape.annotated_relations IS 'One row per gold relation, event or equivalence.';
COMMENT ON COLUMN shape.annotated_relations.annotation_set IS 'Name of the set.';
COMMENT ON COLUMN shape.annotated_relations.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.annotated_relations.relation_number IS 'Its place among the document''s relations, from 1.';
COMMENT ON COLUMN shape.annotated_relations.relation IS 'Its type, such as Lives_In.';
COMMENT ON COLUMN shape.annotated_relations.kind IS 'One of relation, event and equivalence.';
COMMENT ON COLUMN shape.annotated_relations.arguments IS
    'In order. Each is a mention; or concepts without text and spans; or another relation, by its number.';
COMMENT ON COLUMN shape.annotated_relations.attributes IS 'Such as novel, Negation and Speculation.';
