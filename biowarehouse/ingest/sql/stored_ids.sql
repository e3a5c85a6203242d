-- One row per id in $ids that names a stored document, with the doc_ids that it may mean.
-- An id is a whole doc_id, or the part after the source. Annotated documents are preferred, and then whole doc_ids.
WITH spellings AS (
    SELECT doc_id, source, unnest([doc_id, substr(doc_id, length(source) + 2)]) AS given
    FROM documents
),
best_matches AS (
    FROM spellings
    WHERE given IN (SELECT unnest($ids)) AND source = coalesce($source, source)
    QUALIFY dense_rank() OVER (
        PARTITION BY given ORDER BY doc_id NOT IN (SELECT doc_id FROM annotated_documents), doc_id <> given
    ) = 1
)
SELECT given, list(doc_id ORDER BY doc_id) AS doc_ids
FROM best_matches
GROUP BY given;
