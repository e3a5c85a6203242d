-- One row per gold or predicted mention that an evaluation found wrong; a pair of them shares a row.
CREATE OR REPLACE VIEW mention_errors AS
FROM stored.mention_errors;
