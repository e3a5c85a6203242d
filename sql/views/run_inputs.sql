-- One row per document that a run read.
CREATE OR REPLACE VIEW run_inputs AS
FROM stored.run_inputs;
