CREATE TABLE shape.ingest_log (
    path VARCHAR,
    member VARCHAR,
    kind VARCHAR,
    status VARCHAR,
    reason VARCHAR,
    n_records BIGINT,
    key VARCHAR,
    load_time BIGINT,
    reader_version INTEGER,
    n_deletions BIGINT,
    n_files BIGINT,
    replaced VARCHAR,
    origin VARCHAR
);

COMMENT ON TABLE shape.ingest_log IS
    'One row per file or archive member met, and one per record that could not be read.';
COMMENT ON COLUMN shape.ingest_log.path IS 'The file on disk.';
COMMENT ON COLUMN shape.ingest_log.member IS 'The path inside it, if it is an archive.';
COMMENT ON COLUMN shape.ingest_log.kind IS 'What it was read as.';
COMMENT ON COLUMN shape.ingest_log.status IS 'One of loaded, skipped and failed.';
COMMENT ON COLUMN shape.ingest_log.reason IS
    'Why it was skipped or failed, with the place and the remedy; if it was loaded, any notes.';
COMMENT ON COLUMN shape.ingest_log.n_records IS 'Records loaded from it.';
COMMENT ON COLUMN shape.ingest_log.key IS 'Digest of the file''s name and bytes, by which a repeated load is skipped.';
COMMENT ON COLUMN shape.ingest_log.load_time IS 'Nanoseconds since 1970.';
COMMENT ON COLUMN shape.ingest_log.reader_version IS
    'Version of its kind''s reader, or else one that rises with any reader''s. Null for 1.';
COMMENT ON COLUMN shape.ingest_log.n_deletions IS 'How many of those records are PubMed''s deletions.';
COMMENT ON COLUMN shape.ingest_log.n_files IS
    'How many files the row stands for: several where they are read together.';
COMMENT ON COLUMN shape.ingest_log.replaced IS 'The earlier rows that it took the place of, if they differed.';
COMMENT ON COLUMN shape.ingest_log.origin IS 'For the literature, the origin of its records.';
