-- One row per passage of the title and abstract of the list $records; or of the first ones, where there is no abstract.
SELECT record, kind = 'title' AS is_title, text
FROM stored.passages
SEMI JOIN (SELECT unnest($records) AS record) USING (record)
QUALIFY kind IN ('title', 'abstract') OR (passage < 12 AND NOT bool_or(kind = 'abstract') OVER (PARTITION BY record))
ORDER BY doc_id, passage;
