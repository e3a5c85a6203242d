-- One row per view that may be a corpus: the built-in subsets, and all of the user's views.
SELECT view_name
FROM duckdb_views()
WHERE database_name = 'warehouse' AND schema_name = 'main'
    AND (view_name LIKE '%_corpus' OR view_name NOT IN (SELECT name FROM meta.builtins))
ORDER BY view_name
