-- Predictions with their documents' identifiers and titles, the likeliest first.
SELECT run, doc_id, coalesce(articles.pmid, records.pmid) AS pmid, coalesce(articles.doi, records.doi) AS doi,
    coalesce(articles.year, records.year) AS year, records.title, label, probability, fold, truth
FROM (FROM document_predictions WHERE list_contains(getvariable('runs'), run))
LEFT JOIN stored.current_records AS records USING (doc_id)
LEFT JOIN articles USING (doc_id)
ORDER BY run, probability DESC, doc_id, label
