-- One row per token of CRAFT's treebank, whose tokens are not those of the tokens table.
CREATE OR REPLACE VIEW pos_tags AS
FROM stored.pos_tags;
