-- Usage: similarity(run_name, one, other)
-- Uses: embed, stored.mean_vector
CREATE OR REPLACE MACRO similarity(run_name, one, other) AS
list_cosine_similarity(embed(run_name, one), (SELECT mean FROM stored.mean_vector(run_name, other)));

COMMENT ON MACRO similarity IS 'Cosine similarity of two words or texts. Null if either has no vector.';
