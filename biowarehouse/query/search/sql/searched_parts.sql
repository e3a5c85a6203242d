-- One row per part that says which documents there are, and one for the definitions of the views.
-- While these stay the same, so does a search's scope.
WITH inputs AS (
    SELECT rowid AS place, table_name, path
    FROM meta.parts
    WHERE table_name IN ('passages', 'records', 'superseded', 'papers')
    UNION ALL SELECT NULL, 'definitions', definitions FROM meta.format
)
SELECT table_name, path FROM inputs ORDER BY place;
