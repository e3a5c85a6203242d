-- Uses: stored.passages, stored.superseded
CREATE OR REPLACE VIEW stored.current_passages AS
FROM stored.passages ANTI JOIN stored.superseded USING (record);

COMMENT ON VIEW stored.current_passages IS 'One row per passage of the records in force.';
