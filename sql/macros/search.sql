-- Usage: search(query, k := 10, within := NULL)
-- Uses: search_hits, stored.doc_ids_in
CREATE OR REPLACE MACRO search(query, k := 10, within := NULL) AS TABLE
-- In a CTE, the corpus may itself be made by search_hits, which DuckDB would otherwise take for recursion.
WITH biowarehouse_given AS MATERIALIZED (SELECT stored.doc_ids_in(within) AS searched)
SELECT doc_id, passage, score, section_type, text
FROM search_hits('passages', [query], k, (SELECT searched FROM biowarehouse_given));

COMMENT ON MACRO TABLE search IS
    'The k passages that best match a query, or all if k is null. within names a corpus to search.';
