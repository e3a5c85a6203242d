-- One row per passage of the lists $records and $passages, in their order. They all lie in the $parts.
WITH wanted AS (
    SELECT
        unnest(string_split($records, ','))::BIGINT AS record,
        unnest(string_split($passages, ','))::INTEGER AS passage,
        generate_subscripts(string_split($records, ','), 1) AS place
)
SELECT section_type, text
FROM read_parquet(stored.files($parts), hive_partitioning = false, explicit_cardinality = 1_000_000_000)
JOIN wanted USING (record, passage)
ORDER BY place;
