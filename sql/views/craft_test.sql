-- Uses: stored.craft_splits
CREATE OR REPLACE VIEW craft_test AS
FROM stored.craft_splits WHERE split = 'test';

COMMENT ON VIEW craft_test IS 'CRAFT''s official test articles.';
