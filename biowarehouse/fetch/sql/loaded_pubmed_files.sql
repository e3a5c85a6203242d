-- One row per numbered PubMed file that today's reader has loaded, whether by fetch or by the user.
SELECT DISTINCT regexp_extract(coalesce(member, path), 'pubmed\d\dn\d{4}[^/]*$') AS filename
FROM stored.ingest_log
WHERE kind = 'pubmed' AND status = 'loaded'
    AND coalesce(reader_version, 1) >= (SELECT max(version) FROM stored.reader_changes WHERE kind = 'pubmed');
