CREATE TABLE shape.superseded (
    record BIGINT
);

COMMENT ON TABLE shape.superseded IS 'One row per record that another record replaces or deletes. Resolved at commit.';
COMMENT ON COLUMN shape.superseded.record IS 'The record that is out of date.';
