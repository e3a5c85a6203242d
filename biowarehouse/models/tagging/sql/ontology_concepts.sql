-- One row per concept of the query $concepts, with the fields of `arrays.ontology.Concept` in their order.
SELECT
    concept_id,
    coalesce(name, '') AS name,
    namespace,
    obsolete,
    list_transform(synonyms, lambda synonym: (synonym.text, synonym.scope)) AS synonyms,
    parents,
    genus,
    alt_ids,
    replaced_by
FROM query($concepts)
ORDER BY concept_id;
