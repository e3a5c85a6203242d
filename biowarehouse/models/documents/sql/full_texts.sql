-- One row: how many of the job's documents are full texts of papers, and how many are not.
SELECT count(*) FILTER (has_full_text) AS n_full, count(*) - n_full AS n_others
FROM stored.current_records SEMI JOIN temp.selected_documents USING (record);
