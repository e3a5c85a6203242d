CREATE TABLE shape.word_groups (
    group_set VARCHAR,
    group_name VARCHAR,
    word VARCHAR,
    is_stem BOOLEAN
);

COMMENT ON TABLE shape.word_groups IS 'One row per word in each group of related words.';
COMMENT ON COLUMN shape.word_groups.group_set IS 'Name of the set of groups.';
COMMENT ON COLUMN shape.word_groups.group_name IS 'The group within it.';
COMMENT ON COLUMN shape.word_groups.word IS 'A member.';
COMMENT ON COLUMN shape.word_groups.is_stem IS 'Whether the member is a Porter stem.';
