-- Uses: stored.annotations
CREATE OR REPLACE VIEW annotations AS
FROM stored.annotations;

COMMENT ON VIEW annotations IS 'One row per gold mention and concept. Mentions may overlap, and have gaps.';
