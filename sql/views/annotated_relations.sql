-- Uses: stored.annotated_relations
CREATE OR REPLACE VIEW annotated_relations AS
FROM stored.annotated_relations;

COMMENT ON VIEW annotated_relations IS 'One row per gold relation, event or equivalence.';
