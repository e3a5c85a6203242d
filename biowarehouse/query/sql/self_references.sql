-- One row per foreign key by which a table of the warehouse refers to itself.
SELECT constraint_column_names, referenced_column_names
FROM duckdb_constraints()
WHERE database_name = 'warehouse' AND lower(schema_name) = lower($schema) AND lower(table_name) = lower($name)
    AND lower(referenced_table) = lower($name)
