-- The mean vector of a text's terms. Null if none has a vector.
CREATE OR REPLACE MACRO embed(run_name, phrase) AS (SELECT mean FROM stored.mean_vector(run_name, phrase));
