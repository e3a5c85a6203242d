-- Uses: stored.craft_splits
CREATE OR REPLACE VIEW craft_train AS
FROM stored.craft_splits WHERE split <> 'test';

COMMENT ON VIEW craft_train IS 'CRAFT''s official training articles, its development ones included.';
