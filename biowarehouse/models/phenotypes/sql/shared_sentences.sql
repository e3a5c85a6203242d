-- One row per sentence that is part of a text that several species share. Copies of one text have one key.
-- A short, common sentence, such as "Cells are motile.", is a stock phrase that authors write independently, not a copy.
-- A species' name is two words, so a sentence that was given to the species that it names always counts as shared.
WITH plain AS (
    SELECT document, passage, sentence, trim(regexp_replace(lower(text), '[^\pL\pN]+', ' ', 'g')) AS words
    FROM sentences JOIN temp.numbered_documents USING (doc_id)
),
keyed AS (
    SELECT
        document,
        sentence,
        md5_number_lower(words) AS sentence_key,
        len(string_split(words, ' ')) AS sentence_words,
        sum(sentence_key) OVER passage AS passage_key,
        sum(sentence_words) OVER passage AS passage_words
    FROM plain
    WINDOW passage AS (PARTITION BY document, passage)
),
counted AS (
    SELECT
        *,
        count(DISTINCT tax_id) OVER (PARTITION BY sentence_key) AS sentence_species,
        count(DISTINCT tax_id) OVER (PARTITION BY passage_key) AS passage_species,
        count(DISTINCT tax_id) OVER (PARTITION BY document) AS document_species
    FROM keyed JOIN temp.species_documents USING (document)
),
copied AS (
    SELECT
        (document << $sentence_bits) + sentence AS sentence_id,
        CASE
            WHEN sentence_words >= $long_words OR 2 * sentence_species <= sentence_words THEN sentence_key
            WHEN passage_species > 1 AND (passage_words >= $long_words OR passage_species <= $few_species)
                THEN passage_key
            WHEN document_species > 1 THEN passage_key
        END AS text_key
    FROM counted
    WHERE sentence_species > 1
)
SELECT DISTINCT sentence_id, (text_key % (1::HUGEINT << 62))::BIGINT + 1 AS text_key
FROM copied
WHERE text_key IS NOT NULL
ORDER BY sentence_id;
