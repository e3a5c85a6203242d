-- One row per tax id of a profile and trait that has an answer, with what that rests on.
SELECT DISTINCT tax_id, name, rank, trait, probability, basis, n_species, n_labelled, agreement
FROM temp.exported_answers
WHERE trait IS NOT NULL
ORDER BY name, tax_id, trait;
