CREATE TABLE shape.indexed_terms (
    record BIGINT,
    pmid BIGINT,
    ui VARCHAR,
    major BOOLEAN
);

COMMENT ON TABLE shape.indexed_terms IS
    'One row per PubMed record and MeSH heading or supplementary concept: what subsets read. Resolved at commit.';
COMMENT ON COLUMN shape.indexed_terms.record IS 'The record, which may be out of date.';
COMMENT ON COLUMN shape.indexed_terms.pmid IS 'Its PubMed identifier.';
COMMENT ON COLUMN shape.indexed_terms.ui IS 'MeSH identifier.';
COMMENT ON COLUMN shape.indexed_terms.major IS 'Whether it is a major topic. A supplementary concept counts as one.';
