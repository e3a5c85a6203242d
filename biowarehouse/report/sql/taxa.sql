-- One row per taxon, for the run's commonest.
SELECT coalesce(name, tax_id::VARCHAR) AS taxon, rank, documents, mentions
FROM (
    SELECT tax_id, count(DISTINCT doc_id) AS documents, count(*) AS mentions
    FROM taxon_mentions
    WHERE run = $run AND tax_id IS NOT NULL
    GROUP BY tax_id
) LEFT JOIN taxa USING (tax_id)
ORDER BY documents DESC, taxon
LIMIT 12
