-- One row per file or archive member met, and one per record that could not be read.
CREATE TABLE shape.ingest_log (
    path VARCHAR,  -- The file on disk.
    member VARCHAR,  -- The path inside it, if it is an archive.
    kind VARCHAR,  -- What it was read as.
    status VARCHAR,  -- One of loaded, skipped and failed.
    reason VARCHAR,  -- Why it was skipped or failed, with the place and the remedy.
    n_records BIGINT,  -- Records loaded from it.
    key VARCHAR,  -- Digest of the file's name and bytes, by which a repeated load is skipped.
    load_time BIGINT  -- Nanoseconds since 1970.
);
