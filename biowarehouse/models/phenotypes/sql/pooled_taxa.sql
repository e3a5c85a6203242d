-- One row per widest taxon within which texts are pooled for the species $tax_ids.
SELECT DISTINCT coalesce("order", family, genus) AS taxon
FROM lineage
WHERE tax_id IN (SELECT unnest($tax_ids)) AND taxon IS NOT NULL
ORDER BY taxon;
