CREATE TABLE shape.species_searches (
    tax_id BIGINT,
    n_asked INTEGER,
    n_hits BIGINT,
    pmids BIGINT[],
    fetched TIMESTAMP,
    n_missing INTEGER
);

COMMENT ON TABLE shape.species_searches IS 'One row per time that fetch searched PubMed for a species.';
COMMENT ON COLUMN shape.species_searches.tax_id IS 'The species.';
COMMENT ON COLUMN shape.species_searches.n_asked IS 'The most records that were asked for.';
COMMENT ON COLUMN shape.species_searches.n_hits IS 'Records that PubMed has under its names.';
COMMENT ON COLUMN shape.species_searches.pmids IS 'The records that make up its text, in order.';
COMMENT ON COLUMN shape.species_searches.fetched IS 'In UTC.';
COMMENT ON COLUMN shape.species_searches.n_missing IS
    'Hits whose record did not arrive. With any, the next fetch searches again.';
