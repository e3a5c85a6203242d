-- Usage: search_documents(query, k := 10, within := NULL)
-- Uses: search_hits, stored.doc_ids_in
CREATE OR REPLACE MACRO search_documents(query, k := 10, within := NULL) AS TABLE
-- In a CTE, the corpus may itself be made by search_hits, which DuckDB would otherwise take for recursion.
WITH biowarehouse_given AS MATERIALIZED (SELECT stored.doc_ids_in(within) AS searched)
SELECT doc_id, score, pmid, year, title, text AS snippet
FROM search_hits('documents', [query], k, (SELECT searched FROM biowarehouse_given));

COMMENT ON MACRO TABLE search_documents IS
    'The k documents that best match a query, or all if k is null, each with a snippet in which ** marks the matches.';
