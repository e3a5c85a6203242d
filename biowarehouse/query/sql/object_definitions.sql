-- One row per schema, table, view, index and sequence of $database: its kind, schema, name and CREATE statement.
WITH objects AS (
    SELECT database_name, 'schema' AS kind, schema_name, '' AS name, schema_name AS sql
    FROM duckdb_schemas() WHERE NOT internal
    UNION ALL SELECT database_name, 'table', schema_name, table_name, sql FROM duckdb_tables()
    UNION ALL SELECT database_name, 'view', schema_name, view_name, sql FROM duckdb_views()
    UNION ALL SELECT database_name, 'index', schema_name, index_name, sql FROM duckdb_indexes()
    UNION ALL SELECT database_name, 'sequence', schema_name, sequence_name,  -- Its own sql does not quote its name.
        format('CREATE SEQUENCE "{}"{}', replace(sequence_name, '"', '""'), regexp_extract(sql, ' INCREMENT BY [^"]*$'))
    FROM duckdb_sequences()
)
SELECT kind, schema_name, name, sql FROM objects WHERE database_name = $database
