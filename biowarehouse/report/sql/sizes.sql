-- One row, with the warehouse's counts.
SELECT
    count(*) AS "articles",
    count_if(has_full_text) AS "with full text",
    (SELECT count(DISTINCT doc_id) FROM mesh_headings) AS "with MeSH headings",
    (SELECT count(*) FROM documents) AS "documents",
    (SELECT sum(n_words) FROM documents) AS "tokens",
    (SELECT count(DISTINCT tax_id) FROM species_texts) AS "species with text",
    (SELECT count(*) FROM phenotype_labels) AS "trait labels",
    (SELECT count(*) FROM annotations) AS "gold mentions",
    (SELECT count(*) FROM runs) AS "runs",
    count_if(retracted) AS "retracted papers",
    (SELECT count(*) FROM ingest_log WHERE status = 'failed') AS "failed inputs"
FROM articles
