-- One row: a file of $source that is not named as fetch names its own, or null if there is none.
SELECT min(file) AS file
FROM stored.species_files
WHERE lower(source) = $source AND file <> 'abstracts (' || taxon || ').txt';
