-- CRAFT's official test articles.
CREATE OR REPLACE VIEW craft_test AS
FROM stored.craft_splits WHERE split = 'test';
