-- Uses: stored.document_predictions
CREATE OR REPLACE VIEW document_predictions AS
FROM stored.document_predictions;

COMMENT ON VIEW document_predictions IS 'One row per run, document and label that a classifier can give.';
