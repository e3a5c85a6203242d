-- One row per prediction and sentence that is evidence for it. A kept prediction keeps its evidence.
FROM temp.new_drivers ANTI JOIN temp.kept_predictions USING (tax_id, trait)
UNION ALL
FROM temp.kept_drivers;
