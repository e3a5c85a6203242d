-- One row: how many of the run's mentions (the query $mentions) give species a text, and what $most_passages left out.
WITH mentions AS (
    FROM query($mentions) LEFT JOIN lineage USING (tax_id)
),
by_species AS (
    SELECT count(DISTINCT (doc_id, passage)) AS n_passages
    FROM mentions
    WHERE species_id IS NOT NULL
    GROUP BY species_id
)
SELECT
    (SELECT count(species_id) FROM mentions) AS n_of_species,
    (SELECT count(*) - count(species_id) FROM mentions) AS n_above_species,
    count(*) AS n_species,
    count(*) FILTER (n_passages > $most_passages) AS n_species_capped,
    coalesce(sum(greatest(n_passages - $most_passages, 0)), 0) AS n_passages_left_out
FROM by_species;
