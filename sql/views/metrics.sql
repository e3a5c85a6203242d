-- One row per measurement of a run.
CREATE OR REPLACE VIEW metrics AS
FROM stored.metrics;
