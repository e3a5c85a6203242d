-- One row per document of a job, with the share that it falls in. Neighbouring ids lie in the same parts.
SELECT *, ((sum(n_words + 1) OVER (ORDER BY doc_id) - 1) // $words_per_share)::BIGINT AS share
FROM temp.selected_documents
ORDER BY share
