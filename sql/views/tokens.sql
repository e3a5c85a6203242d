-- One row per word or punctuation mark, as written.
CREATE OR REPLACE VIEW tokens AS
SELECT
    doc_id,
    passage,
    (first_sentence + i)::INTEGER AS sentence,  -- Number of the sentence in its document, from 0.
    unnest(range(len(listed)))::INTEGER AS position,  -- Number of the word in its sentence, from 0.
    unnest(listed) AS word  -- The word as written.
FROM (
    SELECT doc_id, passage, first_sentence, unnest(words) AS listed, unnest(range(len(words))) AS i
    FROM stored.current_passages
);
