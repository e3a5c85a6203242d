-- One row per file or table row of text about a species. Documents are rebuilt from these.
CREATE TABLE shape.species_files (
    source VARCHAR,  -- The collection, such as wikipedia.
    taxon VARCHAR,  -- The tax id or name, as given.
    file VARCHAR,  -- Path of the file. A new version at the same path replaces it.
    text VARCHAR  -- The text.
);
