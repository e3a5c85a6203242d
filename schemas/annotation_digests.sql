-- One row per document of a BioC, PubTator or brat set, by which another file's copy of it is known.
CREATE TABLE shape.annotation_digests (
    doc_id VARCHAR,  -- The document's identifier.
    digest VARCHAR  -- Of its text, mentions and relations.
);
