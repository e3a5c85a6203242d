-- One row per name to look for in text, with the fields of `arrays.names.Name`.
-- A name that several taxa share is left out, unless it is the scientific name of just one, or of just one microbe.
WITH best_names AS (
    SELECT
        regexp_replace(label, '^Candidatus |[\[\]"'']| (subsp|var|pv|bv)\.', '', 'g') AS written,
        tax_id,
        if(name_class = 'scientific name', 'name', 'synonym') AS matched_by,
        coalesce(domain IN ('Bacteria', 'Archaea'), false) AS is_microbe,
        rank
    FROM taxon_names JOIN stored.current_taxa USING (tax_id)
    WHERE name_class NOT LIKE '%common name' AND name_class NOT IN ('acronym', 'includes')
        AND regexp_full_match(written, '[A-Z][a-z]{2,}( [a-z]{3,}(-[a-z]+)?){0,2}')
        AND (rank <> 'no rank' OR species_id IS NOT NULL)
    QUALIFY dense_rank() OVER (PARTITION BY written ORDER BY matched_by, NOT is_microbe) = 1
)
SELECT
    written,
    min(tax_id),
    min(matched_by),
    bool_or(is_microbe OR written LIKE '% %' OR rank NOT LIKE '%genus') AS is_distinctive
FROM best_names
GROUP BY written
HAVING min(tax_id) = max(tax_id);
