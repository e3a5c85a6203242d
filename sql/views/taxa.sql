-- Uses: stored.current_taxa
CREATE OR REPLACE VIEW taxa AS
SELECT tax_id, name, rank, parent_id FROM stored.current_taxa;

COMMENT ON VIEW taxa IS 'One row per node of the newest NCBI taxonomy loaded.';
