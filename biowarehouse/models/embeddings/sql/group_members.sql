-- One row per word of an ingested word group, with the rank of its term in the run $run.
-- The rank is null unless the word stands for exactly one term that has a vector.
SELECT
    group_set,
    group_name,
    word,
    is_stem,
    (SELECT min(rank) FROM run_terms($run, members.word) HAVING count(*) = 1) AS rank
FROM word_groups AS members
ORDER BY ALL;
