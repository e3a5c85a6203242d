-- Uses: meta.parts, stored.current_passages, stored.current_records, stored.papers, stored.records
CREATE OR REPLACE VIEW stored.searched_passages AS
FROM stored.current_passages
ANTI JOIN (
    SELECT citation_record AS record FROM stored.papers WHERE doc_id NOT LIKE 'pubmed:%'
    UNION ALL
    SELECT record FROM stored.current_records ANTI JOIN stored.papers USING (doc_id) WHERE kind = 'full_text'
    UNION ALL
    -- A run that writes texts about species takes them from papers that are searched already.
    SELECT record FROM stored.records
    WHERE 'run:' || source IN (SELECT owner FROM meta.parts WHERE table_name = 'species_documents')
) USING (record);

COMMENT ON VIEW stored.searched_passages IS
    'One row per passage, with each paper only in its fullest text, and not again in texts about species.';
