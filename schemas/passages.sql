CREATE TABLE shape.passages (
    record BIGINT,
    doc_id VARCHAR,
    passage INTEGER,
    start_char INTEGER,
    kind VARCHAR,
    section VARCHAR,
    section_type VARCHAR,
    text VARCHAR,
    n_words INTEGER,
    first_sentence INTEGER,
    sentence_starts INTEGER[],
    sentence_ends INTEGER[],
    words VARCHAR[][]
);

COMMENT ON TABLE shape.passages IS 'One row per passage of each record, with its sentences and words.';
COMMENT ON COLUMN shape.passages.record IS 'The record that it belongs to.';
COMMENT ON COLUMN shape.passages.doc_id IS 'The document''s identifier.';
COMMENT ON COLUMN shape.passages.passage IS 'Number of the passage in its document, from 0.';
COMMENT ON COLUMN shape.passages.start_char IS 'Code points from the document''s start.';
COMMENT ON COLUMN shape.passages.kind IS 'One of title, abstract, heading, paragraph and caption.';
COMMENT ON COLUMN shape.passages.section IS 'Title of the innermost section, or an abstract''s label.';
COMMENT ON COLUMN shape.passages.section_type IS
    'The top-level section, normalised: introduction, methods, results and so on.';
COMMENT ON COLUMN shape.passages.text IS 'The text.';
COMMENT ON COLUMN shape.passages.n_words IS 'Number of tokens, punctuation included.';
COMMENT ON COLUMN shape.passages.first_sentence IS 'Number of its first sentence in the document.';
COMMENT ON COLUMN shape.passages.sentence_starts IS 'Where each sentence starts in the passage.';
COMMENT ON COLUMN shape.passages.sentence_ends IS 'Where each ends, exclusive.';
COMMENT ON COLUMN shape.passages.words IS 'The words of each sentence, as written.';
