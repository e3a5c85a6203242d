-- Uses: stored.metrics
CREATE OR REPLACE VIEW metrics AS
FROM stored.metrics;

COMMENT ON VIEW metrics IS 'One row per measurement of a run.';
