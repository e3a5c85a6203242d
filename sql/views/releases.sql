-- One row per release, PubMed file or search that fetch has loaded.
CREATE OR REPLACE VIEW releases AS
SELECT source, release, address, query, checksum, n_bytes, fetched FROM stored.releases;
