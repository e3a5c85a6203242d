-- One row per place in the MeSH hierarchy. A descriptor has several, or none.
CREATE OR REPLACE VIEW mesh_tree AS
SELECT
    ui,
    unnest(tree_numbers) AS tree_number,  -- Such as B03.300.
    name
FROM stored.mesh;
