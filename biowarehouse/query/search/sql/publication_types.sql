-- One row per publication type of MeSH, and whether one of $readings is its name.
SELECT name, stored.folded(name) IN (SELECT stored.folded(reading) FROM unnest($readings) AS given(reading))
FROM stored.mesh
WHERE starts_with(list_max(tree_numbers), 'V');
