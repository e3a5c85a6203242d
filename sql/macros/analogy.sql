-- Usage: analogy(run_name, a, b, c, k := 10)
-- Uses: stored.nearest, stored.unit_vector
CREATE OR REPLACE MACRO analogy(run_name, a, b, c, k := 10) AS TABLE
WITH
of_a AS (FROM stored.unit_vector(run_name, a)),
of_b AS (FROM stored.unit_vector(run_name, b)),
of_c AS (FROM stored.unit_vector(run_name, c)),
target AS (
    SELECT
        of_a.wanted AS wanted,
        CASE
            WHEN of_a.direction IS NULL THEN of_a.whole
            WHEN of_b.direction IS NULL THEN of_b.whole
            WHEN of_c.direction IS NULL THEN of_c.whole
        END AS lacking,
        of_a.ranks || of_b.ranks || of_c.ranks AS ranks,
        list_transform(of_b.direction, lambda x, i: x - of_a.direction[i] + of_c.direction[i]) AS direction
    FROM of_a, of_b, of_c
)
FROM stored.nearest(run_name, 'target', k);

COMMENT ON MACRO TABLE analogy IS 'a is to b as c is to what? The k terms nearest to b - a + c, each at length 1.';
