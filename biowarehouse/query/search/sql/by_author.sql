-- One row per article and author whom $name names: "Smith", "Smith J", "Smith JA", "Smith, John", "JA Smith" or the like.
WITH given AS (SELECT stored.folded($name) AS wanted),
authors AS (
    SELECT doc_id, stored.folded(split_part(author, ', ', 1)) AS surname, stored.folded(split_part(author, ', ', 2)) AS first_names
    FROM (SELECT doc_id, unnest(authors) AS author FROM articles)
),
namesakes AS (
    SELECT *, regexp_replace(first_names, '(\S)\S*', '\1', 'g') AS spaced_initials, replace(spaced_initials, ' ', '') AS initials
    FROM authors, given
    WHERE contains(wanted, surname) OR starts_with(surname, wanted)
)
SELECT doc_id
FROM namesakes
WHERE wanted = surname
    OR ends_with(wanted, ' ' || surname) AND wanted[:-length(surname) - 2] IN (
        first_names, split_part(first_names, ' ', 1), initials, spaced_initials, initials[1]
    )
    OR length(wanted) > length(surname) AND (
        starts_with(surname || ' ' || first_names || ' ', wanted || ' ')
        OR starts_with(surname || ' ' || initials, wanted)
        OR starts_with(surname || ' ' || spaced_initials, wanted)
    )
    OR $is_prefix AND starts_with(surname || ' ' || first_names, wanted);
