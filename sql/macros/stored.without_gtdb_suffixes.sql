CREATE OR REPLACE MACRO stored.without_gtdb_suffixes(species) AS
regexp_replace(species, '_[A-Z]+\b', '', 'g');

COMMENT ON MACRO stored.without_gtdb_suffixes IS
    'A GTDB name without the marks of split taxa: Bacillus_A cereus_B becomes Bacillus cereus.';
