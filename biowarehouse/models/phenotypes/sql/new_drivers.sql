-- One row per answer and sentence that is evidence for it.
SELECT tax_id, trait, doc_id, sentence_id % (1::BIGINT << $sentence_bits) AS sentence, weight
FROM answer_evidence
JOIN temp.numbered_documents ON document = sentence_id >> $sentence_bits;
