-- One row per numbered PubMed file that is loaded. It reads ingest's log, so that the user's own files count too.
SELECT DISTINCT regexp_extract(coalesce(member, path), 'pubmed\d\dn\d{4}[^/]*$') AS filename
FROM stored.ingest_log
WHERE kind = 'pubmed' AND status = 'loaded';
