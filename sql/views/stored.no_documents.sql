CREATE OR REPLACE VIEW stored.no_documents AS
SELECT NULL::VARCHAR AS doc_id WHERE false;

COMMENT ON VIEW stored.no_documents IS 'A corpus without rows.';
