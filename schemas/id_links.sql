-- One row per line of PMC-ids.csv or of a PMC file list.
CREATE TABLE shape.id_links (
    pmid BIGINT,  -- PubMed identifier.
    pmcid VARCHAR,  -- PMC identifier.
    doi VARCHAR,  -- DOI, in lower case.
    retracted BOOLEAN  -- Whether the list marks the paper as retracted.
);
