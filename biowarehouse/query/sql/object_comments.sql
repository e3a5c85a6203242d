-- One row per object or column of $database that has a comment. For the object itself, the column is empty.
WITH comments AS (
    SELECT database_name, 'table' AS kind, schema_name, table_name AS name, '' AS "column", comment FROM duckdb_tables()
    UNION ALL SELECT database_name, 'view', schema_name, view_name, '', comment FROM duckdb_views()
    UNION ALL SELECT database_name, 'index', schema_name, index_name, '', comment FROM duckdb_indexes()
    UNION ALL SELECT database_name, 'sequence', schema_name, sequence_name, '', comment FROM duckdb_sequences()
    UNION ALL SELECT database_name, 'type', schema_name, type_name, '', comment FROM duckdb_types()
    UNION ALL SELECT database_name, if(function_type = 'macro', 'macro', 'macro table'), schema_name, function_name,
        '', comment FROM duckdb_functions()
    UNION ALL SELECT database_name, if(table_oid IN (SELECT view_oid FROM duckdb_views()), 'view', 'table'),
        schema_name, table_name, column_name, comment FROM duckdb_columns()
)
SELECT kind, schema_name, name, "column", comment FROM comments WHERE database_name = $database AND comment IS NOT NULL
