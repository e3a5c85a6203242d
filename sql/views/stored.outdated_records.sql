-- Uses: stored.current_records, stored.reader_changes
CREATE OR REPLACE VIEW stored.outdated_records AS
WITH newest AS (
    SELECT max(version) FILTER (kind = 'jats') AS of_jats, max(version) FILTER (kind = 'pubmed') AS of_pubmed
    FROM stored.reader_changes
)
SELECT
    doc_id, pmid, pmcid, sequence, origin,
    CASE kind WHEN 'citation' THEN 'pubmed' ELSE 'jats' END AS kind,
    coalesce(reader_version, 1) AS reader_version
FROM stored.current_records, newest
WHERE coalesce(reader_version, 1) < CASE kind WHEN 'citation' THEN of_pubmed WHEN 'full_text' THEN of_jats END;

COMMENT ON VIEW stored.outdated_records IS 'One row per PubMed or JATS record in force that an older reader made.';
