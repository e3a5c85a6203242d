-- A run whose rows have sentence numbers turns stale once a newer reader has read one of its documents again,
-- since that may have numbered the sentences differently. The digest 0:0 is that of a query without rows.
UPDATE meta.runs
SET dependencies = json_merge_patch(dependencies, json_object(
    'SELECT doc_id FROM stored.current_records WHERE reader_version > 1 '
        || 'AND doc_id IN (SELECT doc_id FROM stored.run_inputs WHERE run = ''' || run || ''')',
    '0:0'
))
WHERE dependencies IS NOT NULL
    AND 'run:' || run IN (SELECT owner FROM meta.parts WHERE table_name IN ('mentions', 'taxon_mentions', 'predicted_tags'));
