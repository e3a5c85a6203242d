-- One row per doc_id of $doc_ids, a list as JSON, which binds faster.
SELECT unnest(from_json($doc_ids, '["VARCHAR"]')) AS doc_id;
