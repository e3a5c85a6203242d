CREATE TABLE shape.id_links (
    pmid BIGINT,
    pmcid VARCHAR,
    doi VARCHAR,
    retracted BOOLEAN
);

COMMENT ON TABLE shape.id_links IS 'One row per line of PMC-ids.csv or of a PMC file list.';
COMMENT ON COLUMN shape.id_links.pmid IS 'PubMed identifier.';
COMMENT ON COLUMN shape.id_links.pmcid IS 'PMC identifier.';
COMMENT ON COLUMN shape.id_links.doi IS 'DOI, in lower case.';
COMMENT ON COLUMN shape.id_links.retracted IS 'Whether the list marks the paper as retracted.';
