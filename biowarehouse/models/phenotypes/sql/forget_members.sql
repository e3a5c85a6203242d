-- Remove the species that were scored only to answer for their genus or family.
DELETE FROM temp.new_predictions WHERE tax_id NOT IN (SELECT tax_id FROM temp.requested WHERE tax_id IS NOT NULL);
DELETE FROM temp.kept_predictions WHERE tax_id NOT IN (SELECT tax_id FROM temp.new_predictions);
DELETE FROM temp.new_drivers WHERE tax_id NOT IN (SELECT tax_id FROM temp.new_predictions);
DELETE FROM temp.kept_drivers WHERE tax_id NOT IN (SELECT tax_id FROM temp.new_predictions);
DELETE FROM temp.kept_quotes WHERE (doc_id, sentence) NOT IN (SELECT doc_id, sentence FROM temp.kept_drivers);
