CREATE TABLE shape.records (
    doc_id VARCHAR,
    source VARCHAR,
    kind VARCHAR,
    pmid BIGINT,
    pmcid VARCHAR,
    doi VARCHAR,
    version INTEGER,
    sequence INTEGER,
    revised VARCHAR,
    title VARCHAR,
    abstract VARCHAR,
    other_abstracts VARCHAR[],
    journal VARCHAR,
    year INTEGER,
    published VARCHAR,
    language VARCHAR,
    license VARCHAR,
    copyright VARCHAR,
    authors VARCHAR[],
    publication_types VARCHAR[],
    keywords VARCHAR[],
    headings STRUCT(ui VARCHAR, name VARCHAR, major BOOLEAN, qualifiers VARCHAR[])[],
    supplements VARCHAR[],
    retracted BOOLEAN,
    retracts VARCHAR[],
    has_full_text BOOLEAN,
    origin VARCHAR,
    position BIGINT,
    record BIGINT,
    n_words INTEGER,
    digest UBIGINT,
    reader_version INTEGER
);

COMMENT ON TABLE shape.records IS
    'One row per record read: a PubMed citation or deletion, a JATS article, or a plain text.';
COMMENT ON COLUMN shape.records.doc_id IS 'The document''s identifier, such as pmc:PMC123 or pubmed:456.';
COMMENT ON COLUMN shape.records.source IS 'pmc for JATS full text, pubmed, or the name of another collection.';
COMMENT ON COLUMN shape.records.kind IS 'One of citation, deletion, full_text and text.';
COMMENT ON COLUMN shape.records.pmid IS 'PubMed identifier.';
COMMENT ON COLUMN shape.records.pmcid IS 'PMC identifier, with its prefix and without a version.';
COMMENT ON COLUMN shape.records.doi IS 'DOI, in lower case.';
COMMENT ON COLUMN shape.records.version IS 'Version of the PMID or PMCID.';
COMMENT ON COLUMN shape.records.sequence IS 'Year and number of NLM''s file; 0 for any other file.';
COMMENT ON COLUMN shape.records.revised IS 'PubMed''s DateRevised, as YYYYMMDD.';
COMMENT ON COLUMN shape.records.title IS 'Title, without markup.';
COMMENT ON COLUMN shape.records.abstract IS 'The main abstract: a line a paragraph, with labels.';
COMMENT ON COLUMN shape.records.other_abstracts IS 'Summaries, teasers and PubMed''s translated abstracts.';
COMMENT ON COLUMN shape.records.journal IS 'Title of the journal, or of the book.';
COMMENT ON COLUMN shape.records.year IS 'Year of publication.';
COMMENT ON COLUMN shape.records.published IS
    'The date as far as it is known (2016, 2016-03, 2016-03-09), or PubMed''s free text.';
COMMENT ON COLUMN shape.records.language IS 'PubMed''s code for the first language.';
COMMENT ON COLUMN shape.records.license IS 'CC BY and its variants, CC0, public domain, or other.';
COMMENT ON COLUMN shape.records.copyright IS 'The copyright line.';
COMMENT ON COLUMN shape.records.authors IS 'Each as "Surname, Given names", or a group''s name.';
COMMENT ON COLUMN shape.records.publication_types IS 'PubMed''s types, or else the JATS article type.';
COMMENT ON COLUMN shape.records.keywords IS 'Authors'' keywords.';
COMMENT ON COLUMN shape.records.headings IS 'MeSH headings.';
COMMENT ON COLUMN shape.records.supplements IS 'Identifiers of MeSH supplementary concepts.';
COMMENT ON COLUMN shape.records.retracted IS 'Whether the paper was retracted. False for a retraction notice.';
COMMENT ON COLUMN shape.records.retracts IS 'PMIDs, PMCIDs and DOIs of the papers that this notice retracts.';
COMMENT ON COLUMN shape.records.has_full_text IS 'Whether the body of the paper is loaded.';
COMMENT ON COLUMN shape.records.origin IS 'Name and digest of its file, to break ties.';
COMMENT ON COLUMN shape.records.position IS 'Its order in that file.';
COMMENT ON COLUMN shape.records.record IS 'Identifies this stored copy.';
COMMENT ON COLUMN shape.records.n_words IS 'Number of tokens, punctuation included.';
COMMENT ON COLUMN shape.records.digest IS 'Hash of the doc_id and the text.';
COMMENT ON COLUMN shape.records.reader_version IS 'Version of the reader that made it; null for 1.';
