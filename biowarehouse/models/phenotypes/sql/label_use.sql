-- One row per reason why training leaves labels of a set out, with their count. It is null for those that are used.
-- A label is a species and a trait; where the name found no species, it is the name and a trait.
WITH labels AS (
    SELECT CASE
        WHEN label_votes.value IS NULL THEN 'whose rows disagree (see label_conflicts)'
        WHEN tax_id NOT IN (SELECT unnest($species)) THEN 'of species without a text in the view'
        WHEN trait IN (SELECT unnest($skipped)) THEN 'of skipped traits'
        WHEN trait NOT IN (SELECT unnest($traits)) THEN 'of traits not asked for'
    END AS reason
    FROM stored.label_votes
    WHERE label_set = $label_set
    UNION ALL
    SELECT 'whose taxon is ' || status || ' (see unmatched_taxa)'
    FROM (SELECT DISTINCT taxon, trait FROM stored.label_rows WHERE label_set = $label_set)
    JOIN stored.taxon_matches USING (taxon)
    WHERE tax_id IS NULL
)
SELECT reason, count(*) FROM labels GROUP BY reason;
