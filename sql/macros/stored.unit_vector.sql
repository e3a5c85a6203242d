-- Uses: stored.mean_vector
CREATE OR REPLACE MACRO stored.unit_vector(run_name, phrase) AS TABLE
WITH given AS (SELECT run_name::VARCHAR AS wanted, phrase::VARCHAR AS whole),
averaged AS (FROM stored.mean_vector(run_name, phrase))
SELECT wanted, whole, ranks,
    list_transform(mean, lambda x: (x / sqrt(list_dot_product(mean, mean)))::FLOAT) AS direction
FROM given, averaged;

COMMENT ON MACRO TABLE stored.unit_vector IS
    'A text''s vector at length 1, with the terms that it came from. It is null if the text has none.';
