-- One row: whether any run stems its words, while the session has not been given the stemmer yet.
SELECT EXISTS (FROM warehouse.meta.runs WHERE settings LIKE '%"profile": "thesis"%')
    AND getvariable('has_stemmer') IS NULL;
