-- One row per publication type of MeSH, and whether $words end in its name.
SELECT name, ends_with(' ' || stored.folded($words), ' ' || stored.folded(name))
FROM stored.mesh
WHERE starts_with(list_max(tree_numbers), 'V');
