-- Usage: search(query, k := 10)
-- Uses: split_words, stored.passages, stored.refusal, stored.searched_passages
CREATE OR REPLACE MACRO search(query, k := 10) AS TABLE
WITH given AS (
    SELECT unnest(list_distinct(split_words(lower(query)))) AS term
),
wordless AS (
    SELECT 'keywords' AS what, wanted, format('There is no word to search for in ''{}''.', wanted) AS complaint,
        'Give some keywords.' AS remedy
    FROM (SELECT query AS wanted)
    WHERE len(split_words(wanted)) = 0
),
no_suggestions AS (SELECT '' AS what, '' AS label, '' AS shown),
corpus AS (
    SELECT count(*) AS n_passages, avg(n_words) AS mean_words FROM stored.searched_passages
),
matches AS MATERIALIZED (
    -- Without the text, or a common word would fill the memory. Few passages match, so tokenising those again is
    -- quicker than reading the stored words of all.
    SELECT record, doc_id, passage, n_words, term,
        len(list_filter(split_words(lowered), lambda word: word = term)) AS frequency
    FROM (SELECT *, lower(text) AS lowered FROM stored.searched_passages) JOIN given ON contains(lowered, term)
    WHERE frequency > 0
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
    GROUP BY record, doc_id, passage
    ORDER BY round(score, 9) DESC, doc_id, passage
    LIMIT k
)
FROM (
    SELECT doc_id, passage, score, section_type, text
    FROM stored.passages JOIN best USING (record, doc_id, passage)
    UNION ALL
    SELECT refusal, refusal::INTEGER, refusal::DOUBLE, refusal, refusal
    FROM stored.refusal('wordless', 'no_suggestions')
)
ORDER BY round(score, 9) DESC, doc_id, passage;

COMMENT ON MACRO TABLE search IS
    'The k passages that best match some keywords, by BM25 (k1 = 1.2, b = 0.75), ignoring case.';
