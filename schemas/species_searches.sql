-- One row per time that fetch searched PubMed for a species.
CREATE TABLE shape.species_searches (
    tax_id BIGINT,  -- The species.
    n_asked INTEGER,  -- The most records that were asked for.
    n_hits BIGINT,  -- Records that PubMed has under its names.
    pmids BIGINT[],  -- The records that make up its text, in order.
    fetched TIMESTAMP,  -- In UTC.
    n_missing INTEGER  -- Hits whose record did not arrive. With any, the next fetch searches again.
);
