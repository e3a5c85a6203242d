-- One row per object in the attached database `exported`. Only tables have their comment, which may be our mark.
SELECT table_name AS name, comment FROM duckdb_tables() WHERE database_name = 'exported'
UNION ALL SELECT view_name, NULL FROM duckdb_views() WHERE database_name = 'exported' AND NOT internal
UNION ALL SELECT function_name, NULL FROM duckdb_functions() WHERE database_name = 'exported'
UNION ALL SELECT sequence_name, NULL FROM duckdb_sequences() WHERE database_name = 'exported'
UNION ALL SELECT type_name, NULL FROM duckdb_types() WHERE database_name = 'exported' AND NOT internal
UNION ALL SELECT schema_name, NULL FROM duckdb_schemas() WHERE database_name = 'exported' AND schema_name <> 'main';
