-- One row per passage of the job's documents, in reading order.
SELECT doc_id, passage, start_char, text, first_sentence, sentence_starts
FROM stored.passages SEMI JOIN temp.selected_documents USING (record)
ORDER BY doc_id, passage;
