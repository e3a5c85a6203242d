-- One row per article of $pmcids whose loaded XML has no body.
SELECT pmcid
FROM stored.current_records
WHERE kind = 'full_text' AND NOT has_full_text AND pmcid IN (SELECT unnest($pmcids::VARCHAR[]))
ORDER BY pmcid;
