-- One row per article and MeSH descriptor. An article without rows is unindexed, not off-topic.
CREATE OR REPLACE VIEW mesh_headings AS
SELECT
    doc_id,  -- As in articles.
    heading.ui AS ui,  -- The descriptor's identifier.
    heading.name AS name,  -- Its name when the article was indexed.
    heading.major AS major,  -- Whether it, or one of its qualifiers, is a major topic.
    heading.qualifiers AS qualifiers  -- Such as metabolism.
FROM (SELECT doc_id, unnest(headings) AS heading FROM stored.indexing);
