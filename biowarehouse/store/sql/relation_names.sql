-- One row per table or view of the warehouse's main schema.
WITH relations AS (
    SELECT database_name, schema_name, view_name AS name FROM duckdb_views()
    UNION ALL SELECT database_name, schema_name, table_name FROM duckdb_tables()
)
SELECT name FROM relations WHERE database_name = 'warehouse' AND schema_name = 'main' ORDER BY name
