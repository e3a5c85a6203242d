-- One row per paper that is more than its PubMed record says. Resolved at commit.
CREATE TABLE shape.papers (
    text_record BIGINT,  -- Its fullest JATS record, if any.
    citation_record BIGINT,  -- Its PubMed record, if any.
    doc_id VARCHAR,  -- The document with its fullest text.
    pmid BIGINT,  -- PubMed identifier.
    pmcid VARCHAR,  -- PMC identifier.
    doi VARCHAR,  -- DOI, in lower case.
    retracted BOOLEAN  -- Whether any record or notice says that it was retracted.
);
