CREATE TABLE shape.ontology_terms (
    ontology VARCHAR,
    release VARCHAR,
    concept_id VARCHAR,
    name VARCHAR,
    namespace VARCHAR,
    obsolete BOOLEAN,
    definition VARCHAR,
    synonyms STRUCT(text VARCHAR, scope VARCHAR)[],
    parents VARCHAR[],
    genus VARCHAR[],
    part_of VARCHAR[],
    alt_ids VARCHAR[],
    replaced_by VARCHAR
);

COMMENT ON TABLE shape.ontology_terms IS 'One row per term of each ontology file loaded.';
COMMENT ON COLUMN shape.ontology_terms.ontology IS 'Name of the file, without its suffix.';
COMMENT ON COLUMN shape.ontology_terms.release IS 'Its date, as YYYY-MM-DD; null if it gives none.';
COMMENT ON COLUMN shape.ontology_terms.concept_id IS 'Such as GO:0008150.';
COMMENT ON COLUMN shape.ontology_terms.name IS 'The concept''s name.';
COMMENT ON COLUMN shape.ontology_terms.namespace IS 'Such as biological_process.';
COMMENT ON COLUMN shape.ontology_terms.obsolete IS 'Whether it has been retired.';
COMMENT ON COLUMN shape.ontology_terms.definition IS 'Its definition.';
COMMENT ON COLUMN shape.ontology_terms.synonyms IS 'Only the scope EXACT means equivalent.';
COMMENT ON COLUMN shape.ontology_terms.parents IS 'By is_a.';
COMMENT ON COLUMN shape.ontology_terms.genus IS 'The classes in its intersection_of lines.';
COMMENT ON COLUMN shape.ontology_terms.part_of IS 'What it is a part of.';
COMMENT ON COLUMN shape.ontology_terms.alt_ids IS 'Identifiers merged into it.';
COMMENT ON COLUMN shape.ontology_terms.replaced_by IS 'For an obsolete concept, its one replacement.';
