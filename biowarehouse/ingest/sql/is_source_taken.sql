-- One row: whether documents other than species texts have the source $source.
SELECT EXISTS (FROM documents WHERE source = $source)
    AND NOT EXISTS (FROM stored.species_files WHERE source = $source);
