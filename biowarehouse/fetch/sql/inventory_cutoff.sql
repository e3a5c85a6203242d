-- One row: the lowest PMCID number among the inventory's $n_articles highest, and how many articles lie below it.
WITH numbers AS (
    SELECT DISTINCT pmcid[4:]::BIGINT AS number FROM inventory
),
highest AS (
    FROM numbers ORDER BY number DESC LIMIT $n_articles
)
SELECT coalesce(min(number), 0) AS lowest, (SELECT count(*) FROM numbers) - count(*) AS n_below
FROM highest;
