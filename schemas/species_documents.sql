CREATE TABLE shape.species_documents (
    doc_id VARCHAR,
    taxon VARCHAR,
    source VARCHAR
);

COMMENT ON TABLE shape.species_documents IS 'One row per document about a species.';
COMMENT ON COLUMN shape.species_documents.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.species_documents.taxon IS 'The tax id or name, as given.';
COMMENT ON COLUMN shape.species_documents.source IS 'The collection, such as wikipedia.';
