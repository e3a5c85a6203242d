-- The articles under a built-in subset's descriptors. Empty, not partial, while no MeSH is loaded.
CREATE OR REPLACE MACRO stored.builtin_subset(subset_name) AS TABLE
WITH wanted AS (
    SELECT ui
    FROM (SELECT ui, unnest(ancestors) AS ancestor FROM stored.mesh)
    WHERE ancestor IN (SELECT ui FROM subset_descriptors WHERE subset = subset_name)
)
FROM all_corpus WHERE doc_id IN (SELECT doc_id FROM mesh_headings SEMI JOIN wanted USING (ui));
