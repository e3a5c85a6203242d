-- One row per binomial that the drafts, or the mentions of $trained_run, spell out: its taxon, and how many documents do.
WITH mentions AS (
    SELECT doc_id, text, tax_id, matched_by FROM temp.drafts
    UNION ALL SELECT doc_id, text, tax_id, matched_by FROM taxon_mentions WHERE run = $trained_run
)
SELECT text, tax_id, count(DISTINCT doc_id)
FROM mentions
WHERE matched_by IN ('name', 'synonym', 'pattern') AND regexp_full_match(text, '[A-Z][a-z]{2,} [a-z-]+')
GROUP BY ALL
ORDER BY ALL;
