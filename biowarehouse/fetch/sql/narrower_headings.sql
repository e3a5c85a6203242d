-- One row per descriptor at or below any of $roots, which are identifiers, or names where MeSH gives none.
SELECT ui, name
FROM stored.mesh
WHERE list_has_any(ancestors, $roots::VARCHAR[])
ORDER BY ui, name;
