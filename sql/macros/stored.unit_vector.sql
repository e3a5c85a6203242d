-- A text's vector at length 1, with the terms that it came from. A text without any is an error.
CREATE OR REPLACE MACRO stored.unit_vector(run_name, phrase) AS TABLE
WITH given AS (SELECT run_name::VARCHAR AS wanted, phrase::VARCHAR AS whole),
found AS (FROM stored.mean_vector(run_name, phrase))
SELECT wanted, ranks, CASE
    WHEN mean IS NULL THEN error(format(
        'Run ''{}'' has no vector for ''{}'': it is absent, rarer than min_count, or dropped by the profile.',
        wanted, whole
    ))
    ELSE list_transform(mean, lambda x: (x / sqrt(list_dot_product(mean, mean)))::FLOAT)
END AS direction
FROM given, found;
