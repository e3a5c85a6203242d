-- One row per passage of each record, with its sentences and words.
CREATE TABLE shape.passages (
    record BIGINT,  -- The record that it belongs to.
    doc_id VARCHAR,  -- The document's identifier.
    passage INTEGER,  -- Number of the passage in its document, from 0.
    start_char INTEGER,  -- Code points from the document's start.
    kind VARCHAR,  -- One of title, abstract, heading, paragraph and caption.
    section VARCHAR,  -- Title of the innermost section, or an abstract's label.
    section_type VARCHAR,  -- The top-level section, normalised: introduction, methods, results and so on.
    text VARCHAR,  -- The text.
    n_words INTEGER,  -- Number of tokens, punctuation included.
    first_sentence INTEGER,  -- Number of its first sentence in the document.
    sentence_starts INTEGER[],  -- Where each sentence starts in the passage.
    sentence_ends INTEGER[],  -- Where each ends, exclusive.
    words VARCHAR[][]  -- The words of each sentence, as written.
);
