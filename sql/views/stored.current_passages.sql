-- One row per passage of the records in force.
CREATE OR REPLACE VIEW stored.current_passages AS
FROM stored.passages ANTI JOIN stored.superseded USING (record);
