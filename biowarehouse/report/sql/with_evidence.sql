-- One row per row of `calls`, with the sentence that supports it most.
-- It reads the stored tables, since phenotype_evidence would first find the reasons for every prediction.
SELECT
    coalesce(name, tax_id::VARCHAR) AS species,
    calls.* EXCLUDE (tax_id, relatives_positive, relatives, relatives_rank)
        REPLACE (round(probability, 3) AS probability),
    relatives_positive || ' of ' || relatives || ' in ' || relatives_rank AS relatives,
    text || ' [' || doc_id || ']' AS sentence
FROM calls
LEFT JOIN taxa USING (tax_id)
LEFT JOIN (
    SELECT tax_id, trait, doc_id, sentence AS number, weight * sign(probability - 0.5) AS support
    FROM stored.phenotype_drivers JOIN calls USING (tax_id, trait)
    WHERE run = $run AND support > 0
) USING (tax_id, trait)
LEFT JOIN (SELECT doc_id, sentence AS number, text FROM stored.phenotype_quotes WHERE run = $run) USING (doc_id, number)
QUALIFY row_number() OVER (PARTITION BY tax_id, trait ORDER BY support DESC, doc_id, number) = 1
ORDER BY abs(calls.probability - 0.5) DESC, trait, species
