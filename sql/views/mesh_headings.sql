-- Uses: stored.indexing
CREATE OR REPLACE VIEW mesh_headings AS
SELECT
    doc_id,
    heading.ui AS ui,
    heading.name AS name,
    heading.major AS major,
    heading.qualifiers AS qualifiers
FROM (SELECT doc_id, unnest(headings) AS heading FROM stored.indexing);

COMMENT ON VIEW mesh_headings IS
    'One row per article and MeSH descriptor. An article without rows is unindexed, not off-topic.';
COMMENT ON COLUMN mesh_headings.doc_id IS 'As in articles.';
COMMENT ON COLUMN mesh_headings.ui IS 'The descriptor''s identifier.';
COMMENT ON COLUMN mesh_headings.name IS 'Its name when the article was indexed.';
COMMENT ON COLUMN mesh_headings.major IS 'Whether it, or one of its qualifiers, is a major topic.';
COMMENT ON COLUMN mesh_headings.qualifiers IS 'Such as metabolism.';
