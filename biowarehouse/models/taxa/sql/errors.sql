-- One row of `mention_errors` per wrong row of `paired_mentions`. A mention without a tax id has its level as its concept.
WITH wrong AS (
    SELECT *, coalesce(gold_spans, predicted_spans)[1].start_char AS place
    FROM temp.paired_mentions
    WHERE (has_same_span AND has_same_taxon) IS NOT TRUE
),
their_sentences AS (
    SELECT doc_id, sentence, start_char, text FROM sentences SEMI JOIN wrong USING (doc_id)
)
SELECT
    $annotation_set AS annotation_set,
    wrong.doc_id,
    sentence,
    CASE
        WHEN predicted_spans IS NULL THEN 'missed'
        WHEN gold_spans IS NULL THEN 'spurious'
        WHEN has_same_taxon THEN 'wrong span'
        WHEN has_same_span THEN 'wrong concept'
        ELSE 'wrong span and concept'
    END AS error,
    CASE WHEN gold_spans IS NOT NULL THEN coalesce('NCBITaxon:' || gold_id, level) END AS gold_concept_id,
    gold_text,
    gold_spans,
    CASE WHEN predicted_spans IS NOT NULL THEN coalesce('NCBITaxon:' || predicted_id, level) END AS predicted_concept_id,
    predicted_text,
    predicted_spans,
    level AS rank,
    their_sentences.text AS context
FROM wrong
ASOF LEFT JOIN their_sentences ON their_sentences.doc_id = wrong.doc_id AND place >= start_char
ORDER BY wrong.doc_id, place, level;
