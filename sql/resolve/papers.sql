-- One row per paper that has a full text, or to whose PubMed record other files add an identifier or a retraction.
-- Most PubMed records have no part in this, so each reading of them is narrowed first to the identifiers in question.
WITH citations AS NOT MATERIALIZED (
    SELECT record, pmid, pmcid, doi, retracted, n_words FROM stored.current_records WHERE kind = 'citation'
),
texts AS MATERIALIZED (
    SELECT record, doc_id, pmid, pmcid, doi, retracted, n_words, has_full_text
    FROM stored.current_records
    WHERE kind = 'full_text'
),
retractions AS MATERIALIZED (
    SELECT unnest(retracts) AS id FROM stored.current_records WHERE len(retracts) > 0
    UNION SELECT pmcid FROM stored.id_links WHERE retracted
),
known AS NOT MATERIALIZED (
    -- Where sources disagree, the lowest priority wins.
    SELECT pmid, pmcid, doi, 1 AS priority FROM citations
    UNION ALL SELECT pmid, pmcid, doi, 2 FROM stored.id_links
    UNION ALL SELECT pmid, pmcid, doi, 3 FROM texts
),
doi_of_pmcid AS (
    SELECT pmcid, arg_min(doi, (priority, doi)) AS doi
    FROM known SEMI JOIN (FROM texts WHERE doi IS NULL) USING (pmcid)
    GROUP BY pmcid
),
with_doi AS MATERIALIZED (
    SELECT texts.* REPLACE (coalesce(texts.doi, looked_up.doi) AS doi)
    FROM texts LEFT JOIN doi_of_pmcid AS looked_up USING (pmcid)
),
by_doi AS (
    -- Errata and meeting abstracts share DOIs. One that names two papers joins nothing.
    SELECT doi, min(pmid) AS pmid, min(pmcid) AS pmcid
    FROM known SEMI JOIN (FROM with_doi WHERE pmid IS NULL OR pmcid IS NULL) USING (doi)
    GROUP BY doi
    HAVING min(pmid) IS NOT DISTINCT FROM max(pmid) AND min(pmcid) IS NOT DISTINCT FROM max(pmcid)
),
with_pmcid AS MATERIALIZED (
    SELECT t.* REPLACE (coalesce(t.pmcid, d.pmcid) AS pmcid), d.pmid AS pmid_of_doi
    FROM with_doi AS t LEFT JOIN by_doi AS d USING (doi)
),
pmid_of_pmcid AS (
    SELECT pmcid, arg_min(pmid, (priority, pmid)) AS pmid
    FROM known SEMI JOIN (FROM with_pmcid WHERE pmid IS NULL) USING (pmcid)
    GROUP BY pmcid
),
identified AS (
    SELECT t.* REPLACE (coalesce(t.pmid, looked_up.pmid, pmid_of_doi) AS pmid)
    FROM with_pmcid AS t LEFT JOIN pmid_of_pmcid AS looked_up USING (pmcid)
),
fullest AS MATERIALIZED (
    SELECT * REPLACE (bool_or(retracted) OVER paper AS retracted)
    FROM identified
    WINDOW paper AS (PARTITION BY coalesce(pmid::VARCHAR, pmcid, doc_id))
    QUALIFY row_number() OVER (paper ORDER BY has_full_text DESC, doc_id LIKE 'pmc:%' DESC, n_words DESC, doc_id) = 1
),
listed AS MATERIALIZED (
    SELECT pmid, min(pmcid) AS pmcid, min(doi) AS doi FROM stored.id_links GROUP BY pmid
),
retracted_pmids AS MATERIALIZED (
    SELECT try_cast(id AS BIGINT) AS pmid FROM retractions WHERE regexp_full_match(id, '\d+')
),
affected_citations AS (
    FROM citations
    WHERE pmid IN (SELECT pmid FROM fullest UNION ALL SELECT pmid FROM listed UNION ALL FROM retracted_pmids)
        OR pmcid IN (FROM retractions) OR doi IN (FROM retractions)
),
joined AS (
    SELECT
        t.record AS text_record,
        c.record AS citation_record,
        -- Without a body, JATS gives way to a PubMed record that has much more text: an abstract that it lacks.
        if(t.has_full_text OR t.n_words * 2 >= coalesce(c.n_words, 0), t.doc_id, 'pubmed:' || c.pmid) AS doc_id,
        coalesce(c.pmid, t.pmid) AS pmid,
        coalesce(t.pmcid, c.pmcid, listed.pmcid) AS pmcid,
        coalesce(t.doi, c.doi, listed.doi) AS doi,
        coalesce(t.retracted, false) OR coalesce(c.retracted, false) AS is_marked,
        (c.pmcid, c.doi, c.retracted) AS as_cited
    FROM affected_citations AS c
    FULL JOIN fullest AS t ON t.pmid = c.pmid
    LEFT JOIN listed ON listed.pmid = coalesce(c.pmid, t.pmid)
),
flagged AS (
    SELECT *, coalesce(
        is_marked OR pmid IN (FROM retracted_pmids) OR pmcid IN (FROM retractions) OR doi IN (FROM retractions), false
    ) AS retracted
    FROM joined
)
SELECT text_record, citation_record, doc_id, pmid, pmcid, doi, retracted
FROM flagged
WHERE text_record IS NOT NULL OR as_cited IS DISTINCT FROM (pmcid, doi, retracted)
ORDER BY doc_id
