-- Uses: stored.fetch_log
CREATE OR REPLACE VIEW fetch_log AS
SELECT source, item, status, reason, fetched FROM stored.fetch_log;

COMMENT ON VIEW fetch_log IS 'One row per item that a fetch was asked for and did not load, with the reason.';
