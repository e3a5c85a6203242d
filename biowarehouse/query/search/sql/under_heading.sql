-- One row per article and MeSH heading that is $heading or one of its descendants.
WITH chosen_roots AS MATERIALIZED (SELECT coalesce(ui, name) AS root FROM mesh_lookup([$heading]))
FROM stored.indexed_under('chosen_roots', $major_only);
