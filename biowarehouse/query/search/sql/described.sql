-- One row for each of the $k best hits, in order, with its document's description. Lists come as text, which binds faster.
WITH hits AS (
    SELECT
        unnest(string_split($records, ','))::BIGINT AS record,
        unnest(string_split($passages, ','))::INTEGER AS passage,
        unnest(string_split($scores, ','))::DOUBLE AS score
),
linked AS MATERIALIZED (
    SELECT hits.*, citation_record, pmid FROM hits LEFT JOIN stored.papers ON text_record = record
),
-- The view `articles` has the same values, but would read every record.
wanted AS MATERIALIZED (
    SELECT record, doc_id, pmid, year, title
    FROM {records} SEMI JOIN (SELECT unnest([record, citation_record]) AS record FROM linked) USING (record)
)
SELECT
    linked.record,
    own.doc_id,
    passage,
    score,
    coalesce(linked.pmid, own.pmid) AS pmid,
    coalesce(citation.year, own.year) AS year,
    coalesce(own.title, citation.title) AS title
FROM linked
JOIN wanted AS own USING (record)
LEFT JOIN wanted AS citation ON citation.record = citation_record
ORDER BY round(score, 9) DESC, CASE WHEN score = 0 THEN coalesce(citation.year, own.year) END DESC, own.doc_id, passage
LIMIT $k;
