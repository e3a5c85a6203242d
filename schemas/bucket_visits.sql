CREATE TABLE shape.bucket_visits (
    pmcid VARCHAR,
    pmid BIGINT,
    stamp VARCHAR,
    licenses VARCHAR[],
    md5 VARCHAR,
    fetched TIMESTAMP
);

COMMENT ON TABLE shape.bucket_visits IS 'One row per time that fetch looked an article up in PMC''s bucket.';
COMMENT ON COLUMN shape.bucket_visits.pmcid IS 'PMC identifier.';
COMMENT ON COLUMN shape.bucket_visits.pmid IS 'PubMed identifier, as the bucket gives it.';
COMMENT ON COLUMN shape.bucket_visits.stamp IS 'Each version''s number and ETag, as an inventory would list them.';
COMMENT ON COLUMN shape.bucket_visits.licenses IS 'The versions'' licence codes.';
COMMENT ON COLUMN shape.bucket_visits.md5 IS 'Of the text that was taken; null if none was.';
COMMENT ON COLUMN shape.bucket_visits.fetched IS 'In UTC.';
