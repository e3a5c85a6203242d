-- At most one row: a cell, such as 1.10, that would become equal to another (1.1) if the column were read as numbers.
-- There is none if any cell has a sign, an exponent or a leading zero, which shows that the column holds measurements.
WITH by_number AS (
    SELECT
        max(cell) AS longest,
        min(cell) <> longest AND NOT regexp_matches(longest, '\.0*$') AS is_merged,
        bool_and(regexp_full_match(cell, '[1-9][\d.]*')) AS is_plain
    FROM query($cells)
    GROUP BY try_cast(cell AS DOUBLE)
)
SELECT min(longest) FILTER (is_merged)
FROM by_number
HAVING bool_and(is_plain);
