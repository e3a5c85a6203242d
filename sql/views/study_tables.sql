-- One row per table of a study's results.
CREATE OR REPLACE VIEW study_tables AS
FROM stored.study_tables;
