-- Uses: stored.mesh
CREATE OR REPLACE VIEW mesh_descriptors AS
SELECT ui, name, entry_terms, release FROM stored.mesh;

COMMENT ON VIEW mesh_descriptors IS 'One row per descriptor of the newest MeSH release loaded.';
