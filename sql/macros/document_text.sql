-- A document's whole text, to which every offset refers.
CREATE OR REPLACE MACRO document_text(document) AS (
    WITH given AS (SELECT document AS wanted)
    SELECT string_agg(repeat(chr(10), start_char - previous_end) || text, '' ORDER BY passage)
    FROM (
        SELECT passage, start_char, text, lag(start_char + length(text), 1, 0) OVER (ORDER BY passage) AS previous_end
        FROM passages JOIN given ON doc_id = wanted
    )
);
