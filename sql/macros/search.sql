-- Usage: search(query, k := 10, within := NULL)
-- Uses: search_hits, stored.doc_ids_in
CREATE OR REPLACE MACRO search(query, k := 10, within := NULL) AS TABLE
SELECT doc_id, passage, score, section_type, text
FROM search_hits('passages', [query], k, stored.doc_ids_in(within));

COMMENT ON MACRO TABLE search IS
    'The k passages that best match a query, or all if k is null. within names a corpus to search.';
