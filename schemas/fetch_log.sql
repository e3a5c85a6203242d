-- One row per item that a fetch was asked for and did not load.
CREATE TABLE shape.fetch_log (
    source VARCHAR,  -- As given to fetch.
    item VARCHAR,  -- An identifier, species, file or search.
    status VARCHAR,  -- Either skipped or failed. A failed item is tried again by the same command.
    reason VARCHAR,  -- Why.
    fetched TIMESTAMP  -- When that fetch started, in UTC.
);
