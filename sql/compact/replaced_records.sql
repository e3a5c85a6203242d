-- One row per record that compaction leaves out. Deletions are never listed as superseded, so they are kept.
WITH last_of_their_files AS (
    -- One record of each of NLM's numbered files is kept, since sql/resolve/superseded.sql must see which were loaded.
    SELECT min(record)
    FROM stored.records
    WHERE sequence > 0
    GROUP BY sequence
    HAVING bool_and(record IN (FROM stored.superseded))
)
FROM stored.superseded EXCEPT FROM last_of_their_files
