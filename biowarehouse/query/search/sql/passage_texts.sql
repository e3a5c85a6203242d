-- One row per passage of the lists $records and $passages, in their order.
WITH wanted AS (
    SELECT
        unnest(string_split($records, ','))::BIGINT AS record,
        unnest(string_split($passages, ','))::INTEGER AS passage,
        generate_subscripts(string_split($records, ','), 1) AS place
)
SELECT section_type, text FROM stored.passages JOIN wanted USING (record, passage) ORDER BY place;
