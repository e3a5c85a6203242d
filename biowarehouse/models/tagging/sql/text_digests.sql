-- One row per document of the query $documents that has text: a digest of that text, without its white space.
SELECT doc_id, md5(string_agg(regexp_replace(text, '\s+', '', 'g'), '' ORDER BY passage)) AS digest
FROM passages
WHERE doc_id IN (SELECT doc_id FROM query($documents))
GROUP BY doc_id
ORDER BY doc_id;
