-- An id that the taxonomy does not know may simply be newer than it, so it is kept as it is.
SELECT
    query AS taxon,
    coalesce(tax_id, CASE WHEN status = 'unmatched' THEN try_cast(stored.taxon_key(query) AS BIGINT) END) AS tax_id,
    status,
    candidates
FROM resolve_species((
    SELECT list(taxon) FROM (SELECT taxon FROM stored.label_rows UNION SELECT taxon FROM stored.species_documents)
))
ORDER BY taxon
