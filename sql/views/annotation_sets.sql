-- One row per set of gold annotations, with what its IOB form loses.
CREATE OR REPLACE VIEW annotation_sets AS
SELECT
    annotation_set,
    min(ontology) AS ontology,
    count(DISTINCT doc_id) AS n_documents,  -- Documents that it covers.
    sum(n_mentions)::BIGINT AS n_mentions,  -- Its distinct mentions.
    sum(iob_dropped)::BIGINT AS iob_dropped,
    sum(iob_discontinuous)::BIGINT AS iob_discontinuous,
    sum(iob_widened)::BIGINT AS iob_widened
FROM stored.annotated_documents
GROUP BY annotation_set;
