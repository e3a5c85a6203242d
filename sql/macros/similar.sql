-- Usage: similar(doc_ids, k := 10, within := NULL)
-- Uses: search_hits, stored.doc_ids_in
CREATE OR REPLACE MACRO "similar"(doc_ids, k := 10, within := NULL) AS TABLE
SELECT doc_id, score, pmid, year, title, text AS snippet
FROM search_hits(
    'similar',
    (SELECT list(given::VARCHAR) FROM (SELECT unnest([doc_ids], recursive := true) AS given)),
    k,
    stored.doc_ids_in(within)
);

COMMENT ON MACRO TABLE "similar" IS
    'The k documents whose words are most like those of one or more others, which are given by doc_id or PMID.';
