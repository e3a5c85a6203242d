-- Uses: stored.study_tables
CREATE OR REPLACE VIEW study_tables AS
FROM stored.study_tables;

COMMENT ON VIEW study_tables IS 'One row per table of a study''s results.';
