-- One row per sampled document: its passage that names the most taxa.
WITH marks AS (FROM taxon_mentions WHERE run = $run),
chosen AS (
    SELECT doc_id, passage
    FROM marks
    GROUP BY doc_id, passage
    QUALIFY row_number() OVER (PARTITION BY doc_id ORDER BY count(DISTINCT tax_id) DESC, passage) = 1
    ORDER BY md5(doc_id)
    LIMIT 30
)
SELECT doc_id, title, p.text[:600] || if(length(p.text) > 600, '…', '') AS text, list({
    start: marks.start_char - p.start_char,
    stop: marks.end_char - p.start_char,
    verdict: 'mention',
    detail: concat_ws(' ', tax_id, coalesce(name, unlisted_name, 'no tax id'))
} ORDER BY marks.start_char) AS marks
FROM chosen JOIN passages AS p USING (doc_id, passage) JOIN marks USING (doc_id, passage)
JOIN documents USING (doc_id) LEFT JOIN taxa USING (tax_id)
WHERE marks.start_char - p.start_char < 600
GROUP BY doc_id, title, p.text
ORDER BY count(*) DESC, doc_id
LIMIT 3
