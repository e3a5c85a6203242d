-- One row per time that fetch looked an article up in PMC's bucket.
CREATE TABLE shape.bucket_visits (
    pmcid VARCHAR,  -- PMC identifier.
    pmid BIGINT,  -- PubMed identifier, as the bucket gives it.
    stamp VARCHAR,  -- Each version's number and ETag, as an inventory would list them.
    licenses VARCHAR[],  -- The versions' licence codes.
    md5 VARCHAR,  -- Of the text that was taken; null if none was.
    fetched TIMESTAMP  -- In UTC.
);
