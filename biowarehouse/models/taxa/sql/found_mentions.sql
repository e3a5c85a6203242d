-- One row per mention, in the order of the drafts, with what the corpus has settled.
CREATE TEMP TABLE found_mentions AS
SELECT
    doc_id, passage, sentence, start_char, end_char, text,
    coalesce(tax_id, settled_id) AS tax_id,
    matched_by,
    rank,
    CASE WHEN abbreviated IS NULL THEN unlisted_name ELSE full_name END AS unlisted_name
FROM temp.drafts LEFT JOIN settled_names ON is_undecided AND abbreviated = unlisted_name
ORDER BY file_row_number;
