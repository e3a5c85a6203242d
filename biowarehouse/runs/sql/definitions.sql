-- One row per view and macro of the warehouse, with its text.
SELECT view_name, sql FROM duckdb_views() WHERE database_name = 'warehouse'
UNION ALL
SELECT function_name, macro_definition FROM duckdb_functions() WHERE database_name = 'warehouse'
