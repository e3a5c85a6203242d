-- One row per species of `species_mentions`: a text of up to $most_passages passages about it.
-- A passage that names one species is taken whole. Where it names several, each gets only the sentences that name it.
WITH species_sentences AS MATERIALIZED (
    SELECT DISTINCT doc_id, passage, sentence, species_id FROM temp.species_mentions WHERE is_used
),
species_passages AS MATERIALIZED (
    SELECT doc_id, passage, species_id, list(sentence) AS sentence_numbers,
        count(*) OVER (PARTITION BY doc_id, passage) = 1 AS is_only_species
    FROM species_sentences
    GROUP BY doc_id, passage, species_id
),
-- Ordering by a hash gives a sample that is the same in every run.
sampled_passages AS (
    FROM species_passages
    QUALIFY row_number() OVER (PARTITION BY species_id ORDER BY md5(doc_id || passage)) <= $most_passages
)
SELECT species_id, string_agg(
    CASE WHEN is_only_species THEN text ELSE array_to_string(list_transform(
        list_sort(sentence_numbers),
        lambda n: text[sentence_starts[n - first_sentence + 1] + 1:sentence_ends[n - first_sentence + 1]]
    ), ' ') END,
    chr(10) || chr(10) ORDER BY doc_id, passage
) AS text
FROM sampled_passages JOIN stored.current_passages USING (doc_id, passage)
GROUP BY species_id
ORDER BY species_id;
