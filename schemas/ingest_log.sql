-- One row per file or archive member met, and one per record that could not be read.
CREATE TABLE shape.ingest_log (
    path VARCHAR,  -- The file on disk.
    member VARCHAR,  -- The path inside it, if it is an archive.
    kind VARCHAR,  -- What it was read as.
    status VARCHAR,  -- One of loaded, skipped and failed.
    reason VARCHAR,  -- Why it was skipped or failed, with the place and the remedy; if it was loaded, any notes.
    n_records BIGINT,  -- Records loaded from it.
    key VARCHAR,  -- Digest of the file's name and bytes, by which a repeated load is skipped.
    load_time BIGINT,  -- Nanoseconds since 1970.
    reader_version INTEGER,  -- Version of its kind's reader, or else one that rises with any reader's. Null for 1.
    n_deletions BIGINT,  -- How many of those records are PubMed's deletions.
    n_files BIGINT,  -- How many files the row stands for: several where they are read together.
    replaced VARCHAR,  -- The earlier rows that it took the place of, if they differed.
    origin VARCHAR  -- For the literature, the origin of its records.
);
