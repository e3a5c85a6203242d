CREATE TABLE shape.species_files (
    source VARCHAR,
    taxon VARCHAR,
    file VARCHAR,
    text VARCHAR
);

COMMENT ON TABLE shape.species_files IS
    'One row per file or table row of text about a species. Documents are rebuilt from these.';
COMMENT ON COLUMN shape.species_files.source IS 'The collection, such as wikipedia.';
COMMENT ON COLUMN shape.species_files.taxon IS 'The tax id or name, as given.';
COMMENT ON COLUMN shape.species_files.file IS 'Path of the file. A new version at the same path replaces it.';
COMMENT ON COLUMN shape.species_files.text IS 'The text.';
