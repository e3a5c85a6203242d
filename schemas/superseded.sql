-- One row per record that another record replaces or deletes. Resolved at commit.
CREATE TABLE shape.superseded (
    record BIGINT  -- The record that is out of date.
);
