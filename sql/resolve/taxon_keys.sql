-- One row per name or retired identifier of the current taxonomy.
-- Normalising millions of names takes seconds, which no look-up should pay.
SELECT stored.taxon_key(label) AS key, tax_id, name_class FROM taxon_names ORDER BY key
