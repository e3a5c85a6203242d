CREATE TABLE shape.papers (
    text_record BIGINT,
    citation_record BIGINT,
    doc_id VARCHAR,
    pmid BIGINT,
    pmcid VARCHAR,
    doi VARCHAR,
    retracted BOOLEAN
);

COMMENT ON TABLE shape.papers IS 'One row per paper that is more than its PubMed record says. Resolved at commit.';
COMMENT ON COLUMN shape.papers.text_record IS 'Its fullest JATS record, if any.';
COMMENT ON COLUMN shape.papers.citation_record IS 'Its PubMed record, if any.';
COMMENT ON COLUMN shape.papers.doc_id IS 'The document with its fullest text.';
COMMENT ON COLUMN shape.papers.pmid IS 'PubMed identifier.';
COMMENT ON COLUMN shape.papers.pmcid IS 'PMC identifier.';
COMMENT ON COLUMN shape.papers.doi IS 'DOI, in lower case.';
COMMENT ON COLUMN shape.papers.retracted IS 'Whether any record or notice says that it was retracted.';
