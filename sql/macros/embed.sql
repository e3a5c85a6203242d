-- Usage: embed(run_name, phrase)
-- Uses: stored.mean_vector, stored.vectors_refusal
CREATE OR REPLACE MACRO embed(run_name, phrase) AS (
    SELECT mean
    FROM stored.mean_vector(run_name, phrase), (SELECT count(*) AS n_refusals FROM stored.vectors_refusal(run_name))
    WHERE n_refusals = 0
);

COMMENT ON MACRO embed IS 'The mean vector of a text''s terms. Null if none has a vector.';
