-- One row per document of the list $doc_ids, which may name a paper by its PMID or PMCID. Unknown ones have no record.
-- A paper's other record comes too, since a paper is not similar to itself.
WITH given AS (SELECT DISTINCT unnest($doc_ids::VARCHAR[]) AS wanted),
named AS (
    SELECT wanted, CASE
        WHEN regexp_full_match(wanted, '\d+') THEN 'pubmed:' || wanted
        WHEN regexp_full_match(wanted, 'PMC\d+') THEN 'pmc:' || wanted
        ELSE wanted
    END AS doc_id
    FROM given
),
found AS (
    SELECT wanted, record FROM stored.current_records JOIN named USING (doc_id)
    UNION ALL
    SELECT wanted, text_record FROM stored.papers JOIN named ON named.doc_id = 'pubmed:' || pmid
)
SELECT
    wanted,
    min(coalesce(paper.text_record, record)) AS record,
    list_distinct(flatten(list([record, paper.text_record, paper.citation_record]))) AS copies
FROM given
LEFT JOIN found USING (wanted)
LEFT JOIN stored.papers AS paper ON paper.citation_record = record OR paper.text_record = record
GROUP BY wanted
ORDER BY wanted;
