-- Usage: similar(doc_ids, k := 10, within := NULL)
-- Uses: search_hits, stored.doc_ids_in
CREATE OR REPLACE MACRO "similar"(doc_ids, k := 10, within := NULL) AS TABLE
-- In a CTE, these may themselves be made by search_hits, which DuckDB would otherwise take for recursion.
WITH biowarehouse_given AS MATERIALIZED (
    SELECT list(given::VARCHAR) AS examples, stored.doc_ids_in(within) AS searched
    FROM (SELECT unnest([doc_ids], recursive := true) AS given)
)
SELECT doc_id, score, pmid, year, title, text AS snippet
FROM search_hits('similar', (SELECT examples FROM biowarehouse_given), k, (SELECT searched FROM biowarehouse_given));

COMMENT ON MACRO TABLE "similar" IS
    'The k documents whose words are most like those of one or more others, which are given by doc_id or PMID.';
