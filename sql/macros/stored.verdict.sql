CREATE OR REPLACE MACRO stored.verdict(n_yes, n_no, needed) AS
CASE
    WHEN needed IS NULL THEN n_yes > 0  -- The rows list a species' classes, so they do not contradict one another.
    WHEN n_yes <> n_no AND greatest(n_yes, n_no) / (n_yes + n_no) >= needed THEN n_yes > n_no
END;

COMMENT ON MACRO stored.verdict IS
    'The value that a species'' rows agree on, or null for a conflict. The winning side must have the share needed.';
