-- One row per species that has been searched for, or that has a text in $source.
WITH last_searches AS (
    FROM stored.species_searches QUALIFY row_number() OVER (PARTITION BY tax_id ORDER BY fetched DESC) = 1
),
texts AS (
    SELECT try_cast(taxon AS BIGINT) AS tax_id, text FROM stored.species_files WHERE source = $source AND text <> ''
)
SELECT
    tax_id,
    -- Whether a search for $n_wanted hits would bring nothing that is not loaded.
    coalesce(
        least($n_wanted, n_hits) <= n_asked AND coalesce(n_missing, 0) = 0 AND (len(pmids) = 0 OR text IS NOT NULL),
        false
    ) AS is_done,
    if(text IS NULL, 0, coalesce(n_asked, 0)) AS n_asked,
    if(text IS NULL, [], coalesce(pmids, [])) AS pmids,
    if(last_searches.tax_id IS NULL, text, NULL) AS unrecorded_text
FROM last_searches FULL JOIN texts USING (tax_id);
