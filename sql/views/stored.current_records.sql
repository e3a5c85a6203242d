-- Uses: stored.records, stored.superseded
CREATE OR REPLACE VIEW stored.current_records AS
FROM stored.records ANTI JOIN stored.superseded USING (record) WHERE kind <> 'deletion';

COMMENT ON VIEW stored.current_records IS 'One row per document: the record of it that is in force.';
