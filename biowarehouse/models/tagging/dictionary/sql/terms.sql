-- One row per name or synonym of the concepts of the query $concepts.
-- Its source is the position of its scope in $sources, which runs from a name to the loosest kind of synonym.
-- An unknown scope counts as $related, and sources beyond $loosest are left out.
WITH terms AS (
    SELECT concept_id, unnest(list_append(synonyms, {text: name, scope: 'NAME'}), recursive := true)
    FROM query($concepts)
)
SELECT concept_id, text, coalesce(list_position($sources, scope) - 1, $related) AS source
FROM terms
WHERE text <> '' AND source <= $loosest
ORDER BY concept_id;
