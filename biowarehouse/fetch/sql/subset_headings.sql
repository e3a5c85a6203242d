-- One row per descriptor that defines the built-in $subset, under its present name, which is the one NCBI knows.
SELECT ui, coalesce(mesh_descriptors.name, subset_descriptors.name) AS name
FROM subset_descriptors LEFT JOIN mesh_descriptors USING (ui)
WHERE subset = $subset
ORDER BY ui;
