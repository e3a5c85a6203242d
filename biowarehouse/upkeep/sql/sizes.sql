-- One row: the counts that `status` shows, under their column names.
SELECT
    count(*) AS articles,
    count_if(has_full_text) AS "with full text",
    count_if(retracted) AS retracted,
    (SELECT count(*) FROM stored.indexing WHERE len(headings) > 0) AS "with MeSH headings",
    (SELECT count(*) FROM mesh_descriptors) AS "MeSH descriptors",
    (SELECT count(*) FROM documents) AS documents,
    (SELECT sum(n_words) FROM documents) AS tokens,
    (SELECT count(*) FROM stored.profile_samples) AS "profiled samples",
    (SELECT count(*) FROM ingest_log WHERE status = 'failed') AS "failed inputs",
    (SELECT ceil(sum(n_bytes) / 1e6)::BIGINT FROM meta.parts) AS megabytes
FROM articles
