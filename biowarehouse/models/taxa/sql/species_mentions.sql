-- One row per mention of the query $mentions, with its species, and whether it counts towards that species' text.
-- "Human" and "mice" are mostly the setting of a passage, not its subject.
CREATE TEMP TABLE species_mentions AS
SELECT doc_id, passage, sentence, tax_id, species_id, domain,
    species_id IS NOT NULL AND NOT (matched_by = 'common name' AND domain IS NOT DISTINCT FROM 'Eukaryota') AS is_used
FROM query($mentions) LEFT JOIN lineage USING (tax_id);
