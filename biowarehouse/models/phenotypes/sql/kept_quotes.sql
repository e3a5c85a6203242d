-- One row per sentence that is evidence for a kept prediction, as $trained_run read it.
SELECT DISTINCT doc_id, sentence, text
FROM stored.phenotype_quotes
SEMI JOIN temp.kept_drivers USING (doc_id, sentence)
WHERE run = $trained_run::VARCHAR;
