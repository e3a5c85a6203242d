-- One row per record read: a PubMed citation or deletion, a JATS article, or a plain text.
CREATE TABLE shape.records (
    doc_id VARCHAR,  -- The document's identifier, such as pmc:PMC123 or pubmed:456.
    source VARCHAR,  -- pmc for JATS full text, pubmed, or the name of another collection.
    kind VARCHAR,  -- One of citation, deletion, full_text and text.
    pmid BIGINT,  -- PubMed identifier.
    pmcid VARCHAR,  -- PMC identifier, with its prefix and without a version.
    doi VARCHAR,  -- DOI, in lower case.
    version INTEGER,  -- Version of the PMID or PMCID.
    sequence INTEGER,  -- Year and number of NLM's file; 0 for any other file.
    revised VARCHAR,  -- PubMed's DateRevised, as YYYYMMDD.
    title VARCHAR,  -- Title, without markup.
    abstract VARCHAR,  -- The main abstract: a line a paragraph, with labels.
    other_abstracts VARCHAR[],  -- Summaries, teasers and PubMed's translated abstracts.
    journal VARCHAR,  -- Title of the journal, or of the book.
    year INTEGER,  -- Year of publication.
    published VARCHAR,  -- The date as far as it is known (2016, 2016-03, 2016-03-09), or PubMed's free text.
    language VARCHAR,  -- PubMed's code for the first language.
    license VARCHAR,  -- CC BY and its variants, CC0, public domain, or other.
    copyright VARCHAR,  -- The copyright line.
    authors VARCHAR[],  -- Each as "Surname, Given names", or a group's name.
    publication_types VARCHAR[],  -- PubMed's types, or else the JATS article type.
    keywords VARCHAR[],  -- Authors' keywords.
    headings STRUCT(ui VARCHAR, name VARCHAR, major BOOLEAN, qualifiers VARCHAR[])[],  -- MeSH headings.
    supplements VARCHAR[],  -- Identifiers of MeSH supplementary concepts.
    retracted BOOLEAN,  -- Whether the paper was retracted. False for a retraction notice.
    retracts VARCHAR[],  -- PMIDs, PMCIDs and DOIs of the papers that this notice retracts.
    has_full_text BOOLEAN,  -- Whether the body of the paper is loaded.
    origin VARCHAR,  -- Name and digest of its file, to break ties.
    position BIGINT,  -- Its order in that file.
    record BIGINT,  -- Identifies this stored copy.
    n_words INTEGER,  -- Number of tokens, punctuation included.
    digest UBIGINT,  -- Hash of the doc_id and the text.
    reader_version INTEGER  -- Version of the reader that made it; null for 1.
);
