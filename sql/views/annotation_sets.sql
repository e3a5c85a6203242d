-- Uses: stored.annotated_documents
CREATE OR REPLACE VIEW annotation_sets AS
SELECT
    annotation_set,
    min(ontology) AS ontology,
    count(DISTINCT doc_id) AS n_documents,
    sum(n_mentions)::BIGINT AS n_mentions,
    sum(iob_dropped)::BIGINT AS iob_dropped,
    sum(iob_discontinuous)::BIGINT AS iob_discontinuous,
    sum(iob_widened)::BIGINT AS iob_widened
FROM stored.annotated_documents
GROUP BY annotation_set;

COMMENT ON VIEW annotation_sets IS 'One row per set of gold annotations, with what its IOB form loses.';
COMMENT ON COLUMN annotation_sets.n_documents IS 'Documents that it covers.';
COMMENT ON COLUMN annotation_sets.n_mentions IS 'Its distinct mentions.';
