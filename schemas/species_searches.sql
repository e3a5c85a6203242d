-- One row per time that fetch searched PubMed for a species.
CREATE TABLE shape.species_searches (
    tax_id BIGINT,  -- The species.
    n_asked INTEGER,  -- The most records that were asked for.
    n_hits BIGINT,  -- Records that PubMed has under its names.
    pmids BIGINT[],  -- The records that make up its text, in order.
    fetched TIMESTAMP  -- In UTC.
);
