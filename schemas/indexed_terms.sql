-- One row per PubMed record and MeSH heading or supplementary concept: what subsets read. Resolved at commit.
CREATE TABLE shape.indexed_terms (
    record BIGINT,  -- The record, which may be out of date.
    pmid BIGINT,  -- Its PubMed identifier.
    ui VARCHAR,  -- MeSH identifier.
    major BOOLEAN  -- Whether it is a major topic. A supplementary concept counts as one.
);
