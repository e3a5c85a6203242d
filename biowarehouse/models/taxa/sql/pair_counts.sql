-- One row per document that $run read and $annotation_set covers: its `paired_mentions` of one $level.
SELECT count(gold_spans), count(predicted_spans), count(*) FILTER (has_same_span), count(*) FILTER (has_same_taxon)
FROM (SELECT DISTINCT doc_id FROM annotated_documents WHERE annotation_set = $annotation_set)
SEMI JOIN (FROM run_inputs WHERE run = $run) USING (doc_id)
LEFT JOIN (FROM temp.paired_mentions WHERE level = $level) USING (doc_id)
GROUP BY doc_id
ORDER BY doc_id;
