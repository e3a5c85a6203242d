-- Usage: search_hits(task, asked, k, doc_ids)
-- Uses: articles, documents, stored.folded, stored.keyword_pattern, stored.keywords_of, stored.passages, stored.refusal
-- Uses: stored.search_scope
CREATE OR REPLACE MACRO search_hits(task, asked, k, doc_ids) AS TABLE
-- This is what a plain DuckDB client gets. biowarehouse's own connections replace it by one that reads the index.
-- A run turns stale by the names in this text, so it must mention all that a search may read, mesh_subset included.
WITH refused AS (
    SELECT 'query' AS what, wanted, '' AS remedy, CASE
        WHEN task IN ('similar', 'corpus') OR regexp_matches(wanted, '["“”*]|\[[^]]*(\pL|~\s*\d+)\s*\]|\b(AND|OR|NOT)\b')
            THEN 'A plain DuckDB client can search only for keywords. Operators, phrases, prefixes, tags, similar and '
                || 'corpora made by a query need biowarehouse. For MeSH terms, use mesh_subset.'
        WHEN len(stored.keywords_of(wanted)) = 0
            THEN format('There is no word to search for in ''{}''. Give some keywords.', wanted)
    END AS complaint
    FROM (SELECT asked[1]::VARCHAR AS wanted)
    WHERE complaint IS NOT NULL
),
no_suggestions AS (SELECT '' AS what, '' AS label, '' AS shown),
chosen AS (SELECT unnest(doc_ids::VARCHAR[]) AS doc_id),
scope AS MATERIALIZED (
    SELECT record, CASE WHEN doc_ids IS NULL THEN is_searched ELSE doc_id IN (FROM chosen) END AS is_chosen
    FROM stored.search_scope
    WHERE (is_searched OR is_chosen) AND NOT EXISTS (FROM refused)
),
corpus AS (
    SELECT count(*) AS n_passages, avg(n_words) AS mean_words FROM stored.passages SEMI JOIN scope USING (record)
),
occurrences AS (
    SELECT record, doc_id, passage, n_words, is_chosen,
        unnest(regexp_extract_all(text, stored.keyword_pattern(stored.keywords_of(asked[1]::VARCHAR)) || '[\pL\pN]*')) AS written
    FROM stored.passages JOIN scope USING (record)
),
matches AS MATERIALIZED (
    SELECT * EXCLUDE (written), regexp_replace(stored.folded(written), 'e?s?$', '') AS term, count(*) AS frequency
    FROM occurrences
    WHERE regexp_full_match(written, stored.keyword_pattern(stored.keywords_of(asked[1]::VARCHAR)))
    GROUP BY ALL
),
weights AS (
    SELECT term, ln(1 + (n_passages - count(*) + 0.5) / (count(*) + 0.5)) AS idf, mean_words
    FROM matches, corpus
    GROUP BY term, n_passages, mean_words
),
best AS (
    SELECT record, doc_id, passage,
        sum(idf * frequency * 2.2 / (frequency + 1.2 * (0.25 + 0.75 * n_words / mean_words))) AS score
    FROM matches JOIN weights USING (term)
    WHERE is_chosen
    GROUP BY record, doc_id, passage
    QUALIFY task = 'passages' OR row_number() OVER (PARTITION BY record ORDER BY round(score, 9) DESC, passage) = 1
    ORDER BY round(score, 9) DESC, doc_id, passage
    LIMIT k
)
FROM (
    SELECT doc_id, passage, score, pmid, year, coalesce(articles.title, documents.title) AS title, section_type, text
    FROM stored.passages JOIN best USING (record, doc_id, passage)
    LEFT JOIN articles USING (doc_id)
    LEFT JOIN documents USING (doc_id)
    UNION ALL
    SELECT refusal, refusal::INTEGER, refusal::DOUBLE, refusal::BIGINT, refusal::INTEGER, refusal, refusal, refusal
    FROM stored.refusal('refused', 'no_suggestions')
)
ORDER BY round(score, 9) DESC, doc_id, passage;

COMMENT ON MACRO TABLE search_hits IS 'What search, search_documents and similar are made of. Call those instead.';
