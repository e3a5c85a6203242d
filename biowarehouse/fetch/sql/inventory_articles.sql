-- One row per article of the temporary table inventory, with a PMCID number of $lowest or more.
WITH with_several_versions AS (
    SELECT pmcid FROM inventory GROUP BY pmcid HAVING count(*) > 1
),
stamped AS (
    -- Lists cannot spill to disk, so only the few articles with several versions get one.
    SELECT pmcid, version AS stamp FROM inventory ANTI JOIN with_several_versions USING (pmcid)
    UNION ALL
    SELECT pmcid, array_to_string(list_sort(list(version)), ' ')
    FROM inventory SEMI JOIN with_several_versions USING (pmcid)
    GROUP BY pmcid
)
SELECT pmcid, stamp, pmcid[4:]::BIGINT AS place
FROM stamped
WHERE place >= $lowest;
