-- One row per document about a species.
CREATE TABLE shape.species_documents (
    doc_id VARCHAR,  -- The document's identifier.
    taxon VARCHAR,  -- The tax id or name, as given.
    source VARCHAR  -- The collection, such as wikipedia.
);
