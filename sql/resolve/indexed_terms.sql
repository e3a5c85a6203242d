-- Only the rows of the new records, which join those that there are.
SELECT
    record,
    pmid,
    unnest(list_transform(headings, lambda heading: heading.ui) || supplements) AS ui,
    unnest(list_transform(headings, lambda heading: heading.major) || list_transform(supplements, lambda _: true)) AS major
FROM new_records
