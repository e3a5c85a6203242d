-- One row per new PubMed record and MeSH heading or supplementary concept.
-- Only the new records are read: these rows are added to those that the table has.
SELECT
    record,
    pmid,
    unnest(list_transform(headings, lambda heading: heading.ui) || supplements) AS ui,
    unnest(list_transform(headings, lambda heading: heading.major) || list_transform(supplements, lambda _: true)) AS major
FROM new_records
