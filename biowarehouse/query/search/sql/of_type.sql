-- One row per article and publication type that $name names. An article without a PubMed record has a JATS type.
WITH types AS (
    SELECT doc_id, stored.folded(
        CASE type
            WHEN 'research-article' THEN 'Journal Article'
            WHEN 'review-article' THEN 'Review'
            WHEN 'case-report' THEN 'Case Reports'
            ELSE type
        END
    ) AS name,
    stored.folded(type) AS as_written
    FROM (SELECT doc_id, unnest(publication_types) AS type FROM articles)
)
SELECT doc_id
FROM types
WHERE stored.folded($name) IN (name, as_written) OR $is_prefix AND starts_with(name, stored.folded($name));
