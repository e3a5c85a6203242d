-- Uses: stored.pos_tags
CREATE OR REPLACE VIEW pos_tags AS
FROM stored.pos_tags;

COMMENT ON VIEW pos_tags IS 'One row per token of CRAFT''s treebank, whose tokens are not those of the tokens table.';
