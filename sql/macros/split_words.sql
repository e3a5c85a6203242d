-- Usage: split_words(phrase)
CREATE OR REPLACE MACRO split_words(phrase) AS
regexp_extract_all(
    phrase,
    '(?:(?:[0-9]+[.,^])+[0-9]|[\pL\pN\pM_])+(?:[-‐‑](?:(?:[0-9]+[.,^])+[0-9]|[\pL\pN\pM_])+)*\+*'
);

COMMENT ON MACRO split_words IS 'The words of a text, as the tokens table has them, without the punctuation.';
