-- One row per term of each ontology file loaded.
CREATE TABLE shape.ontology_terms (
    ontology VARCHAR,  -- Name of the file, without its suffix.
    release VARCHAR,  -- Its date, as YYYY-MM-DD; null if it gives none.
    concept_id VARCHAR,  -- Such as GO:0008150.
    name VARCHAR,  -- The concept's name.
    namespace VARCHAR,  -- Such as biological_process.
    obsolete BOOLEAN,  -- Whether it has been retired.
    definition VARCHAR,  -- Its definition.
    synonyms STRUCT(text VARCHAR, scope VARCHAR)[],  -- Only the scope EXACT means equivalent.
    parents VARCHAR[],  -- By is_a.
    genus VARCHAR[],  -- The classes in its intersection_of lines.
    part_of VARCHAR[],  -- What it is a part of.
    alt_ids VARCHAR[],  -- Identifiers merged into it.
    replaced_by VARCHAR  -- For an obsolete concept, its one replacement.
);
