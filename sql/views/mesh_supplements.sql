-- Uses: stored.mesh_records
CREATE OR REPLACE VIEW mesh_supplements AS
SELECT DISTINCT ON (ui) ui, name, entry_terms, mapped_to, release
FROM stored.mesh_records
WHERE ui LIKE 'C%'
ORDER BY ui, release DESC, name;

COMMENT ON VIEW mesh_supplements IS 'One row per MeSH supplementary concept, from the newest file that has it.';
