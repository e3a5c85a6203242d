-- One row per article published from $first to $last. As in PubMed, a missing month or day is the first.
SELECT doc_id
FROM articles
WHERE strftime(
    coalesce(
        try_strptime(published, ['%Y-%m-%d', '%Y-%m']), try_strptime(published[:8], '%Y %b'), make_date(year, 1, 1)
    ),
    '%Y-%m-%d'
) BETWEEN $first AND $last;
