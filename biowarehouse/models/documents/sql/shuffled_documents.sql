-- One row per document of the job, in an order that depends only on the seed.
SELECT doc_id FROM temp.selected_documents ORDER BY md5_number(doc_id || ':' || $seed), doc_id;
