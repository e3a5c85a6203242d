-- Uses: stored.mesh
CREATE OR REPLACE VIEW mesh_tree AS
SELECT
    ui,
    unnest(tree_numbers) AS tree_number,
    name
FROM stored.mesh;

COMMENT ON VIEW mesh_tree IS 'One row per place in the MeSH hierarchy. A descriptor has several, or none.';
COMMENT ON COLUMN mesh_tree.tree_number IS 'Such as B03.300.';
