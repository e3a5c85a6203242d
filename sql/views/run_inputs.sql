-- Uses: stored.run_inputs
CREATE OR REPLACE VIEW run_inputs AS
FROM stored.run_inputs;

COMMENT ON VIEW run_inputs IS 'One row per document that a run read.';
