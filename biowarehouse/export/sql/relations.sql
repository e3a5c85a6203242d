-- One row per relation that the annotation sets $sets have in the documents $doc_ids.
SELECT doc_id, relation_number, relation, arguments, attributes
FROM annotated_relations
WHERE list_contains($sets::VARCHAR[], annotation_set) AND list_contains($doc_ids::VARCHAR[], doc_id)
ORDER BY relation_number;
