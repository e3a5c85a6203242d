-- One row per sequence of $database. Only its CREATE statement shows the value that it gives next.
SELECT schema_name, sequence_name, increment_by, min_value, max_value, cycle, sql
FROM system.main.duckdb_sequences()
WHERE database_name = $database
