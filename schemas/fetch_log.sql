CREATE TABLE shape.fetch_log (
    source VARCHAR,
    item VARCHAR,
    status VARCHAR,
    reason VARCHAR,
    fetched TIMESTAMP
);

COMMENT ON TABLE shape.fetch_log IS 'One row per item that a fetch was asked for and did not load.';
COMMENT ON COLUMN shape.fetch_log.source IS 'As given to fetch.';
COMMENT ON COLUMN shape.fetch_log.item IS 'An identifier, species, file or search.';
COMMENT ON COLUMN shape.fetch_log.status IS
    'Either skipped or failed. A failed item is tried again by the same command.';
COMMENT ON COLUMN shape.fetch_log.reason IS 'Why.';
COMMENT ON COLUMN shape.fetch_log.fetched IS 'When that fetch started, in UTC.';
