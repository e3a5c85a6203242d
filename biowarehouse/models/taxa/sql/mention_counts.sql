-- One row: how many of `species_mentions` give species a text, why the others do not, and what $most_passages left out.
WITH by_species AS (
    SELECT count(DISTINCT (doc_id, passage)) AS n_passages FROM temp.species_mentions WHERE is_used GROUP BY species_id
)
SELECT
    count(*) FILTER (is_used) AS n_used,
    (SELECT count(*) FROM by_species) AS n_species,
    count(tax_id) - count(species_id) AS n_above_species,
    count(species_id) - n_used AS n_common_names,
    count(*) - count(tax_id) AS n_unlisted,
    (SELECT count(*) FROM by_species WHERE n_passages > $most_passages) AS n_species_capped,
    (SELECT coalesce(sum(greatest(n_passages - $most_passages, 0)), 0) FROM by_species) AS n_passages_left_out
FROM temp.species_mentions;
