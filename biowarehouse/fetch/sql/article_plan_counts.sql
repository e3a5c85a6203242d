-- One row: the sizes of the plan in $file.
SELECT
    (SELECT count(*) FROM wanted) AS wanted,
    count(*) FILTER (NOT is_excluded) AS visits,
    count(*) FILTER (NOT is_loaded AND NOT is_excluded) AS texts,
    count(*) FILTER (is_excluded) AS excluded
FROM read_parquet($file, hive_partitioning = false);
