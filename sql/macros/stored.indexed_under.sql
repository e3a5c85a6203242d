-- Uses: stored.indexed_terms, stored.mesh, stored.papers, stored.superseded
CREATE OR REPLACE MACRO stored.indexed_under(roots, major_only) AS TABLE
WITH wanted AS (
    SELECT ui FROM (SELECT ui, unnest(ancestors) AS root FROM stored.mesh) SEMI JOIN query_table(roots) USING (root)
    UNION ALL SELECT root FROM query_table(roots) WHERE root LIKE 'C%'
),
cited AS (
    SELECT record, pmid FROM stored.indexed_terms SEMI JOIN wanted USING (ui) WHERE major OR NOT major_only
)
SELECT coalesce(papers.doc_id, 'pubmed:' || cited.pmid) AS doc_id
FROM cited LEFT JOIN stored.papers ON citation_record = record
WHERE (record IN (FROM stored.superseded)) IS FALSE;  -- An anti join would be moved ahead of the choice by ui.

COMMENT ON MACRO TABLE stored.indexed_under IS
    'The doc_ids of the articles under any of the descriptors or supplementary concepts in a relation of roots.';
