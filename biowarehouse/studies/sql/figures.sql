-- One row per cell of a study and overall figure of its run. A study's queries read it as `figures`.
SELECT cells.*, metric, subject, split, value
FROM cells JOIN metrics USING (run)
WHERE fold IS NULL AND epoch IS NULL;
