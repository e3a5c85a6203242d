CREATE TABLE shape.releases (
    source VARCHAR,
    release VARCHAR,
    address VARCHAR,
    query VARCHAR,
    checksum VARCHAR,
    n_bytes BIGINT,
    stamp VARCHAR,
    fetched TIMESTAMP
);

COMMENT ON TABLE shape.releases IS
    'One row per file or search that fetch has loaded. A release''s row is dropped with its data.';
COMMENT ON COLUMN shape.releases.source IS 'As given to fetch; for an ontology, its name.';
COMMENT ON COLUMN shape.releases.release IS 'Its year, date or number; a PubMed file''s name; the day of a search.';
COMMENT ON COLUMN shape.releases.address IS 'Where it came from.';
COMMENT ON COLUMN shape.releases.query IS 'For a search, what was sent.';
COMMENT ON COLUMN shape.releases.checksum IS 'MD5 of the file.';
COMMENT ON COLUMN shape.releases.n_bytes IS 'Size of the file.';
COMMENT ON COLUMN shape.releases.stamp IS
    'The host''s checksum, ETag or date, by which a later fetch sees that nothing has changed.';
COMMENT ON COLUMN shape.releases.fetched IS 'In UTC.';
