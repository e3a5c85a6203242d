-- The doc_ids of the articles under any of the descriptors or supplementary concepts in a relation of roots.
CREATE OR REPLACE MACRO stored.indexed_under(roots, major_only) AS TABLE
WITH wanted AS (
    SELECT ui FROM (SELECT ui, unnest(ancestors) AS root FROM stored.mesh) SEMI JOIN query_table(roots) USING (root)
    UNION ALL SELECT root FROM query_table(roots) WHERE root LIKE 'C%'
),
cited AS MATERIALIZED (  -- So that only these few are looked up among the superseded.
    SELECT record, pmid FROM stored.indexed_terms SEMI JOIN wanted USING (ui) WHERE major OR NOT major_only
)
SELECT coalesce(papers.doc_id, 'pubmed:' || cited.pmid) AS doc_id
FROM cited ANTI JOIN stored.superseded USING (record) LEFT JOIN stored.papers ON citation_record = record;
