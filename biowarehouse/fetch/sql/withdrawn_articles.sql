-- One row per article whose text a fetch has taken, and that the inventory no longer lists.
SELECT DISTINCT pmcid
FROM stored.bucket_visits ANTI JOIN inventory USING (pmcid)
WHERE md5 IS NOT NULL
ORDER BY pmcid;
