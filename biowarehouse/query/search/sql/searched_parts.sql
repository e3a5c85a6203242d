-- One row per part that says which documents there are. While these stay the same, so does a search's scope.
SELECT table_name, path
FROM meta.parts
WHERE table_name IN ('passages', 'records', 'superseded', 'papers')
ORDER BY rowid;
