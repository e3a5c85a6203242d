-- Uses: stored.releases
CREATE OR REPLACE VIEW releases AS
SELECT source, release, address, query, checksum, n_bytes, fetched FROM stored.releases;

COMMENT ON VIEW releases IS 'One row per release, PubMed file or search that fetch has loaded.';
