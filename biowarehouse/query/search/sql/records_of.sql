-- One row per record in force, with words, of the documents that another query lists.
SELECT record
FROM stored.current_records
SEMI JOIN (
{documents}
) USING (doc_id)
WHERE n_words > 0;
