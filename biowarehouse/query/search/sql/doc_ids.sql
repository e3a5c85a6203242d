-- One row per record of a list, which comes as text.
SELECT doc_id FROM stored.records SEMI JOIN (SELECT unnest(string_split($1, ','))::BIGINT AS record) USING (record);
