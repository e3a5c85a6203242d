-- One row per sampled document: its passage with the most varied mentions and errors.
WITH marks AS (
    SELECT doc_id, unnest(spans) AS span, 'mention' AS verdict, concept_id, NULL AS gold_id
    FROM mentions WHERE run = $run
    UNION ALL
    SELECT doc_id, unnest(coalesce(predicted_spans, gold_spans)), error,
        coalesce(predicted_concept_id, gold_concept_id), if(gold_concept_id <> predicted_concept_id, gold_concept_id, NULL)
    FROM mention_errors WHERE run = $run
),
chosen AS (
    SELECT doc_id FROM marks GROUP BY doc_id ORDER BY bool_or(verdict <> 'mention') DESC, md5(doc_id) LIMIT 30
),
marked AS (
    SELECT doc_id, passage, text[:800] || if(length(text) > 800, '…', '') AS text, list({
        start: span.start_char - start_char,
        stop: span.end_char - start_char,
        verdict: verdict,
        detail: concat_ws(' ', concept_id, predicted.name, '; annotated as ' || gold_id, gold.name)
    } ORDER BY span, verdict, concept_id) AS marks, count(DISTINCT verdict) AS variety
    FROM (FROM passages SEMI JOIN chosen USING (doc_id)) AS passages
    JOIN marks USING (doc_id)
    LEFT JOIN concepts AS predicted USING (concept_id)
    LEFT JOIN concepts AS gold ON gold.concept_id = gold_id
    WHERE span.start_char - start_char BETWEEN 0 AND least(length(text), 800) - 1
    GROUP BY doc_id, passage, passages.text
)
SELECT doc_id, title, text, marks
FROM marked JOIN documents USING (doc_id)
QUALIFY row_number() OVER (PARTITION BY doc_id ORDER BY variety DESC, len(marks) DESC, passage) = 1
ORDER BY variety DESC, len(marks) DESC, doc_id
LIMIT 6
