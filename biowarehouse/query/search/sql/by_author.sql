-- One row per article and author whom $name names: "Smith", "Smith J", "Smith JA", "Smith, John" or "John Smith".
WITH given AS (SELECT stored.folded($name) AS wanted),
authors AS (
    SELECT doc_id, stored.folded(split_part(author, ', ', 1)) AS surname, stored.folded(split_part(author, ', ', 2)) AS first_names
    FROM (SELECT doc_id, unnest(authors) AS author FROM articles)
),
namesakes AS (
    SELECT *, regexp_replace(first_names, '(\S)\S* ?', '\1', 'g') AS initials
    FROM authors, given
    WHERE contains(wanted, surname) OR starts_with(surname, wanted)
)
SELECT doc_id
FROM namesakes
WHERE wanted IN (surname, first_names || ' ' || surname, split_part(first_names, ' ', 1) || ' ' || surname)
    OR starts_with(surname || ' ' || first_names || ' ', wanted || ' ') AND length(wanted) > length(surname)
    OR starts_with(surname || ' ' || initials, wanted) AND length(wanted) > length(surname)
    OR $is_prefix AND starts_with(surname || ' ' || first_names, wanted);
