-- One row per column of a table of the warehouse, other than the generated ones.
SELECT column_name
FROM duckdb_columns()
WHERE database_name = 'warehouse' AND lower(schema_name) = lower($schema) AND lower(table_name) = lower($name)
    AND NOT is_generated
