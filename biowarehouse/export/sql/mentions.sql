-- One row per distinct mention that $runs or the annotation sets $sets have in the documents $doc_ids.
WITH chosen AS (
    SELECT doc_id, concept_id, spans, NULL::VARCHAR AS mention_type
    FROM mentions
    WHERE list_contains($runs::VARCHAR[], run)
    -- As in annotated files, the type stands for the concept of a mention that has none.
    UNION ALL
    SELECT doc_id, coalesce('NCBITaxon:' || tax_id, kind), [{'start_char': start_char, 'end_char': end_char}], kind
    FROM (SELECT *, coalesce(upper(rank[1]) || replace(rank[2:], ' ', '_'), 'Taxon') AS kind FROM taxon_mentions)
    WHERE list_contains($runs::VARCHAR[], run)
    UNION ALL
    SELECT doc_id, concept_id, spans, mention_type
    FROM annotations
    WHERE list_contains($sets::VARCHAR[], annotation_set)
)
SELECT DISTINCT doc_id, concept_id, spans, mention_type
FROM chosen
WHERE list_contains($doc_ids::VARCHAR[], doc_id)
ORDER BY spans, concept_id, mention_type;
