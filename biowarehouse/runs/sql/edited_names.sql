-- One row per name that a user's statement may have changed, between the catalogs `original` and `warehouse`.
-- The text of a table or of a user's macro does not show its rows or its defaults, so each counts as changed.
WITH objects AS (
    SELECT database_name, schema_name, view_name AS name, sql FROM duckdb_views()
    UNION ALL
    SELECT database_name, schema_name, function_name,
        CASE WHEN comment IS NULL AND schema_name <> 'stored' THEN database_name ELSE macro_definition END
    FROM duckdb_functions()
    UNION ALL
    SELECT database_name, schema_name, table_name, database_name
    FROM duckdb_tables()
    WHERE schema_name NOT IN ('meta', 'shape')
),
-- DuckDB prints the columns of an EXCLUDE in another order each time that it saves them.
normalised AS (
    SELECT
        database_name,
        schema_name,
        name,
        regexp_replace(sql, 'EXCLUDE \([^)]*\)', 'EXCLUDE', 'g') AS text,
        [list_sort(string_split(listed, ', ')) FOR listed IN regexp_extract_all(sql, 'EXCLUDE \(([^)]*)\)', 1)] AS excluded
    FROM objects
    WHERE database_name IN ('warehouse', 'original')
)
SELECT name
FROM normalised
GROUP BY schema_name, name, text, excluded
HAVING count(DISTINCT database_name) = 1
