-- One row per index and per foreign key of the warehouse: the dependent object, and the table that it depends on.
SELECT 'index', schema_name, index_name, table_name FROM duckdb_indexes() WHERE database_name = 'warehouse'
UNION ALL
SELECT 'table', schema_name, table_name, referenced_table
FROM duckdb_constraints()
WHERE database_name = 'warehouse' AND referenced_table IS NOT NULL
