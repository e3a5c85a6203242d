CREATE TABLE shape.annotation_digests (
    doc_id VARCHAR,
    digest VARCHAR
);

COMMENT ON TABLE shape.annotation_digests IS
    'One row per document of a BioC, PubTator or brat set, by which another file''s copy of it is known.';
COMMENT ON COLUMN shape.annotation_digests.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.annotation_digests.digest IS 'Of its text, mentions and relations.';
