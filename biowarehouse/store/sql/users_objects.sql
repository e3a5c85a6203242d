-- One row per table, view or macro of the main schema that is the user's: meta.builtins lacks its name or its comment.
WITH objects AS (
    SELECT database_name, schema_name, view_name AS name, comment FROM duckdb_views()
    UNION ALL SELECT database_name, schema_name, table_name, comment FROM duckdb_tables()
    UNION ALL SELECT database_name, schema_name, function_name, comment FROM duckdb_functions()
)
SELECT lower(name)
FROM objects ANTI JOIN meta.builtins USING (name, comment)
WHERE database_name = 'warehouse' AND schema_name = 'main'
