-- Uses: stored.annotated_documents, stored.inside_tags, tokens
CREATE OR REPLACE VIEW iob_tags AS
SELECT annotation_set, doc_id, sentence, position, word, coalesce(tag, 'O') AS tag
FROM stored.annotated_documents
JOIN (FROM tokens WHERE doc_id IN (SELECT doc_id FROM stored.annotated_documents)) USING (doc_id)
LEFT JOIN stored.inside_tags USING (annotation_set, doc_id, sentence, position);

COMMENT ON VIEW iob_tags IS
    'One row per annotation set and token of its documents. annotation_sets counts what this form loses.';
