-- One row: the labels, species, repeated votes and conflicts in one part of label_rows, once it is committed.
WITH given AS (FROM read_parquet($part, hive_partitioning = false)),
votes AS (
    SELECT
        tax_id,
        count(*) AS n_rows,
        stored.verdict(count(*) FILTER (value), count(*) FILTER (NOT value), max(agreement)) AS agreed
    FROM given JOIN stored.match_species((SELECT list(DISTINCT taxon) FROM given)) USING (taxon)
    WHERE tax_id IS NOT NULL
    GROUP BY tax_id, trait
)
SELECT count(agreed), count(DISTINCT tax_id) FILTER (agreed IS NOT NULL), sum(n_rows - 1), count(*) - count(agreed)
FROM votes;
