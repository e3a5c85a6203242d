-- One row per file or search that fetch has loaded. A release's row is dropped with its data.
CREATE TABLE shape.releases (
    source VARCHAR,  -- As given to fetch; for an ontology, its name.
    release VARCHAR,  -- Its year, date or number; a PubMed file's name; the day of a search.
    address VARCHAR,  -- Where it came from.
    query VARCHAR,  -- For a search, what was sent.
    checksum VARCHAR,  -- MD5 of the file.
    n_bytes BIGINT,  -- Size of the file.
    stamp VARCHAR,  -- The host's checksum, ETag or date, by which a later fetch sees that nothing has changed.
    fetched TIMESTAMP  -- In UTC.
);
