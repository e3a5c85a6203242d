-- CRAFT's official training articles, its development ones included.
CREATE OR REPLACE VIEW craft_train AS
FROM stored.craft_splits WHERE split <> 'test';
