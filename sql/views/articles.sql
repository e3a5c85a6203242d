-- Uses: stored.current_records, stored.linked_texts
CREATE OR REPLACE VIEW articles AS
SELECT
    coalesce(t.doc_id, c.doc_id) AS doc_id,
    c.pmid AS pmid,
    coalesce(t.pmcid, c.pmcid) AS pmcid,
    coalesce(t.doi, c.doi) AS doi,
    coalesce(t.title, c.title) AS title,
    coalesce(t.abstract, c.abstract) AS abstract,
    coalesce(c.journal, t.journal) AS journal,
    coalesce(c.year, t.year) AS year,
    CASE WHEN c.year IS NULL THEN coalesce(t.published, c.published) ELSE c.published END AS published,
    t.license AS license,
    coalesce(t.retracted, c.retracted) AS retracted,
    coalesce(t.has_full_text, false) AS has_full_text,
    coalesce(nullif(c.authors, []), t.authors, []) AS authors,
    coalesce(nullif(c.publication_types, []), t.publication_types, []) AS publication_types,
    coalesce(nullif(t.keywords, []), c.keywords) AS keywords,
    c.language AS language,
    coalesce(t.copyright, c.copyright) AS copyright,
    list_concat(t.other_abstracts, c.other_abstracts) AS other_abstracts
FROM stored.current_records AS c LEFT JOIN stored.linked_texts AS t ON t.citation_record = c.record
WHERE c.kind = 'citation'
UNION ALL
SELECT
    doc_id, pmid, pmcid, doi, title, abstract, journal, year, published, license, retracted, has_full_text,
    authors, publication_types, keywords, language, copyright, other_abstracts
FROM stored.linked_texts
WHERE citation_record IS NULL;

COMMENT ON VIEW articles IS
    'One row per paper, however many records describe it. Its doc_id is that of its fullest text.';
