-- Uses: stored.current_passages
CREATE OR REPLACE VIEW tokens AS
SELECT
    doc_id,
    passage,
    (first_sentence + i)::INTEGER AS sentence,
    unnest(range(len(listed)))::INTEGER AS position,
    unnest(listed) AS word
FROM (
    SELECT doc_id, passage, first_sentence, unnest(words) AS listed, unnest(range(len(words))) AS i
    FROM stored.current_passages
);

COMMENT ON VIEW tokens IS 'One row per word or punctuation mark, as written.';
COMMENT ON COLUMN tokens.sentence IS 'Number of the sentence in its document, from 0.';
COMMENT ON COLUMN tokens.position IS 'Number of the word in its sentence, from 0.';
COMMENT ON COLUMN tokens.word IS 'The word as written.';
