-- One row per article of the temporary table wanted that needs a visit to the bucket, or that $licenses excludes.
WITH last_visits AS (
    FROM stored.bucket_visits QUALIFY row_number() OVER (PARTITION BY pmcid ORDER BY fetched DESC) = 1
),
outdated AS (
    -- What an older reader made is fetched again. A text counts only if its file was named as the bucket's are.
    SELECT doc_id FROM stored.outdated_records WHERE kind = 'pubmed' OR regexp_matches(origin, '^..PMC\d+\.\d+\.')
),
records AS (
    SELECT doc_id, kind, pmid, pmcid, has_full_text FROM stored.current_records ANTI JOIN outdated USING (doc_id)
),
texts AS (
    SELECT doc_id[5:] AS pmcid, has_full_text FROM records WHERE starts_with(doc_id, 'pmc:')
),
citations AS (
    SELECT pmid, pmcid FROM records WHERE kind = 'citation'
),
states AS (
    SELECT
        wanted.*,
        -- A record without a body that came from elsewhere may be all that was open to whoever saved it.
        coalesce(has_full_text OR (has_full_text IS NOT NULL AND last_visits.md5 IS NOT NULL), false) AS is_loaded,
        coalesce(
            pmcid IN (SELECT pmcid FROM citations) OR last_visits.pmid IN (SELECT pmid FROM citations), false
        ) OR (last_visits.pmcid IS NOT NULL AND last_visits.pmid IS NULL) AS is_cited,
        -- A ? marks a version whose metadata could not be read.
        coalesce(wanted.stamp <> last_visits.stamp OR contains(last_visits.stamp, ':?'), false) AS has_changed,
        coalesce(
            wanted.stamp = last_visits.stamp AND NOT list_has_any(licenses, $licenses::VARCHAR[]), false
        ) AS is_excluded,
        last_visits.md5
    FROM wanted LEFT JOIN texts USING (pmcid) LEFT JOIN last_visits USING (pmcid)
)
SELECT pmcid, stamp, is_loaded, md5, is_excluded
FROM states
WHERE $refresh OR NOT is_loaded OR (NOT is_excluded AND (NOT is_cited OR has_changed))
ORDER BY place;
