-- One row per gold relation, event or equivalence.
CREATE OR REPLACE VIEW annotated_relations AS
FROM stored.annotated_relations;
