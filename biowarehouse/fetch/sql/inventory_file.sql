-- One row per article version that the inventory's $file lists, as its number and the ETag of its metadata.
WITH listed AS (
    SELECT
        regexp_extract(key, '^metadata/(PMC\d{1,12})\.(\d{1,6})\.json$', ['pmcid', 'number']) AS named,
        -- PMC's sample rows and its prose disagree on the order of the last two columns.
        if(regexp_matches(third, '^\d+-\d\d-\d\dT'), fourth, third) AS etag
    FROM read_csv(
        $file, header = false, auto_detect = false, delim = ',', quote = '"', hive_partitioning = false,
        strict_mode = false, null_padding = true,
        columns = {bucket: 'VARCHAR', key: 'VARCHAR', third: 'VARCHAR', fourth: 'VARCHAR'}
    )
)
SELECT named.pmcid, named.number || ':' || coalesce(etag, '') AS version
FROM listed
WHERE named.pmcid <> '';
