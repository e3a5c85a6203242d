-- One row per gold mention of $annotation_set and predicted mention of $run, in the documents that both cover.
-- Two that overlap, at one level, share a row. Only the levels that the set annotates are kept.
CREATE OR REPLACE TEMP TABLE paired_mentions AS
WITH covered AS (
    SELECT DISTINCT doc_id
    FROM annotated_documents SEMI JOIN (FROM run_inputs WHERE run = $run) USING (doc_id)
    WHERE annotation_set = $annotation_set
),
stated AS (
    SELECT doc_id, text, spans, lower(mention_type) AS stated_level,
        try_cast(regexp_extract(concept_id, '^NCBITaxon:(\d+)$', 1) AS BIGINT) AS stated_id
    FROM annotations SEMI JOIN covered USING (doc_id)
    WHERE annotation_set = $annotation_set
),
merged AS (
    SELECT label::BIGINT AS stated_id, tax_id AS current_id FROM taxon_names WHERE name_class = 'merged'
),
-- A mention's type gives its level if it can, and otherwise its taxon does.
gold AS MATERIALIZED (
    SELECT row_number() OVER (ORDER BY doc_id, spans) AS gold_number, *
    FROM (
        SELECT doc_id, spans, any_value(text) AS text, list(coalesce(current_id, stated_id)) AS tax_ids, min(CASE
            WHEN stated_level IN ('species', 'genus', 'strain') THEN stated_level
            WHEN rank IN ('species', 'subspecies') OR domain = 'Viruses' AND species_id IS NOT NULL THEN 'species'
            WHEN rank IN ('genus', 'subgenus') THEN 'genus'
            WHEN species_id IS NOT NULL THEN 'strain'
        END) AS level
        FROM stated
        LEFT JOIN merged USING (stated_id)
        LEFT JOIN stored.current_taxa ON tax_id = coalesce(current_id, stated_id)
        GROUP BY doc_id, spans
    )
    WHERE level IS NOT NULL
),
-- Runs of release 0.2.0 have no rank of their own.
predicted AS MATERIALIZED (
    SELECT doc_id, start_char, end_char, text, tax_id,
        replace(coalesce(mentions.rank, taxa.rank), 'sub', '') AS level
    FROM taxon_mentions AS mentions SEMI JOIN covered USING (doc_id) LEFT JOIN taxa USING (tax_id)
    WHERE run = $run AND level IN (SELECT level FROM gold)
),
overlapping AS (
    SELECT gold_number, doc_id, start_char,
        spans = [{'start_char': start_char, 'end_char': end_char}] AS has_same_span,
        coalesce(list_contains(tax_ids, tax_id), list_count(tax_ids) = 0) AS has_same_taxon
    FROM gold JOIN predicted USING (doc_id, level)
    WHERE start_char < spans[-1].end_char AND spans[1].start_char < end_char
),
-- Each mention is in one pair at most: its best.
pairs AS (
    FROM (
        FROM overlapping
        QUALIFY row_number() OVER (PARTITION BY gold_number ORDER BY has_same_span DESC, has_same_taxon DESC, start_char) = 1
    )
    QUALIFY row_number() OVER (
        PARTITION BY doc_id, start_char ORDER BY has_same_span DESC, has_same_taxon DESC, gold_number
    ) = 1
)
SELECT
    coalesce(gold.doc_id, predicted.doc_id) AS doc_id,
    coalesce(gold.level, predicted.level) AS level,
    gold.text AS gold_text,
    gold.spans AS gold_spans,
    list_min(gold.tax_ids) AS gold_id,
    predicted.text AS predicted_text,
    CASE WHEN predicted.doc_id IS NOT NULL
        THEN [{'start_char': predicted.start_char, 'end_char': predicted.end_char}]
    END AS predicted_spans,
    predicted.tax_id AS predicted_id,
    has_same_span,
    has_same_taxon
FROM gold
LEFT JOIN pairs USING (gold_number)
FULL JOIN predicted ON predicted.doc_id = pairs.doc_id AND predicted.start_char = pairs.start_char;
