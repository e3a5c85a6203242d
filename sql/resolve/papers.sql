-- Which full text belongs to which PubMed record, and what other files add to either.
WITH citations AS NOT MATERIALIZED (
    SELECT record, doc_id, pmid, pmcid, doi, retracted, n_words FROM stored.current_records WHERE kind = 'citation'
),
texts AS MATERIALIZED (
    SELECT record, doc_id, pmid, pmcid, doi, retracted, n_words, has_full_text
    FROM stored.current_records
    WHERE kind = 'full_text'
),
known AS NOT MATERIALIZED (
    SELECT pmid, pmcid, doi, 1 AS doubt FROM citations
    UNION ALL SELECT pmid, pmcid, doi, 2 FROM stored.id_links
    UNION ALL SELECT pmid, pmcid, doi, 3 FROM texts
),
by_pmcid AS MATERIALIZED (
    SELECT pmcid, arg_min(pmid, (doubt, pmid)) AS pmid, arg_min(doi, (doubt, doi)) AS doi
    FROM known
    WHERE pmcid IS NOT NULL
    GROUP BY pmcid
),
with_doi AS MATERIALIZED (
    SELECT texts.* REPLACE (coalesce(texts.doi, by_pmcid.doi) AS doi) FROM texts LEFT JOIN by_pmcid USING (pmcid)
),
by_doi AS (
    -- Errata and meeting abstracts share DOIs. One that names two papers joins nothing.
    SELECT doi, min(pmid) AS pmid, min(pmcid) AS pmcid
    FROM known SEMI JOIN with_doi USING (doi)
    GROUP BY doi
    HAVING min(pmid) IS NOT DISTINCT FROM max(pmid) AND min(pmcid) IS NOT DISTINCT FROM max(pmcid)
),
identified AS (
    SELECT t.* REPLACE (coalesce(t.pmid, p.pmid, d.pmid) AS pmid, coalesce(t.pmcid, d.pmcid) AS pmcid)
    FROM with_doi AS t
    LEFT JOIN by_doi AS d USING (doi)
    LEFT JOIN by_pmcid AS p ON p.pmcid = coalesce(t.pmcid, d.pmcid)
),
fullest AS (
    SELECT * REPLACE (bool_or(retracted) OVER paper AS retracted)
    FROM identified
    WINDOW paper AS (PARTITION BY coalesce(pmid::VARCHAR, pmcid, doc_id))
    QUALIFY row_number() OVER (paper ORDER BY has_full_text DESC, doc_id LIKE 'pmc:%' DESC, n_words DESC, doc_id) = 1
),
listed AS (
    SELECT pmid, min(pmcid) AS pmcid, min(doi) AS doi FROM stored.id_links GROUP BY pmid
),
retractions AS MATERIALIZED (
    SELECT unnest(retracts) AS id FROM stored.current_records
    UNION SELECT pmcid FROM stored.id_links WHERE retracted
),
joined AS (
    SELECT
        t.record AS text_record,
        c.record AS citation_record,
        -- Without a body, JATS gives way to a PubMed record that has much more text: an abstract that it lacks.
        if(t.has_full_text OR t.n_words * 2 >= coalesce(c.n_words, 0), t.doc_id, c.doc_id) AS doc_id,
        coalesce(c.pmid, t.pmid) AS pmid,
        coalesce(t.pmcid, c.pmcid, listed.pmcid) AS pmcid,
        coalesce(t.doi, c.doi, listed.doi) AS doi,
        coalesce(t.retracted, false) OR coalesce(c.retracted, false) AS stated,
        (c.pmcid, c.doi, c.retracted) AS as_cited
    FROM citations AS c
    FULL JOIN fullest AS t ON t.pmid = c.pmid
    LEFT JOIN listed ON listed.pmid = coalesce(c.pmid, t.pmid)
),
flagged AS (
    SELECT *, coalesce(
        stated OR pmid IN (SELECT try_cast(id AS BIGINT) FROM retractions WHERE regexp_full_match(id, '\d+'))
        OR pmcid IN (FROM retractions) OR doi IN (FROM retractions),
        false
    ) AS retracted
    FROM joined
)
SELECT text_record, citation_record, doc_id, pmid, pmcid, doi, retracted
FROM flagged
WHERE text_record IS NOT NULL OR as_cited IS DISTINCT FROM (pmcid, doi, retracted)
ORDER BY doc_id
