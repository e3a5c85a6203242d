-- One row per word in each group of related words.
CREATE TABLE shape.word_groups (
    group_set VARCHAR,  -- Name of the set of groups.
    group_name VARCHAR,  -- The group within it.
    word VARCHAR,  -- A member.
    is_stem BOOLEAN  -- Whether the member is a Porter stem.
);
