-- Uses: stored.current_passages
CREATE OR REPLACE VIEW sentences AS
SELECT
    doc_id,
    passage,
    (first_sentence + i)::INTEGER AS sentence,
    start_char + first AS start_char,
    start_char + last AS end_char,
    text[first + 1:last] AS text,
    kind,
    section_type
FROM (
    SELECT *, unnest(sentence_starts) AS first, unnest(sentence_ends) AS last, unnest(range(len(sentence_ends))) AS i
    FROM stored.current_passages
);

COMMENT ON VIEW sentences IS 'One row per sentence.';
COMMENT ON COLUMN sentences.sentence IS 'Number of the sentence in its document, from 0.';
COMMENT ON COLUMN sentences.end_char IS 'Where it ends, exclusive.';
