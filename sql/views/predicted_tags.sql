-- Uses: stored.predicted_tags
CREATE OR REPLACE VIEW predicted_tags AS
FROM stored.predicted_tags;

COMMENT ON VIEW predicted_tags IS 'One row per run, token and rank: a neural tagger''s two most probable tags.';
