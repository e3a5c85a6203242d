-- Uses: stored.mention_errors
CREATE OR REPLACE VIEW mention_errors AS
FROM stored.mention_errors;

COMMENT ON VIEW mention_errors IS
    'One row per gold or predicted mention that an evaluation found wrong; a pair of them shares a row.';
