-- One row per gold mention and concept. Mentions may overlap, and have gaps.
CREATE OR REPLACE VIEW annotations AS
FROM stored.annotations;
