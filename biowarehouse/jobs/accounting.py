"""Account for the rows of a view that name no stored document."""

from biowarehouse.store.connection import Connection, rows


def unused_rows(db: Connection, selection: str, documents: str) -> str | None:
    """A note, if any doc_id of the query `selection` is missing from the table `documents`."""
    n_used, n_unknown, example, has_null = rows(
        db,
        f"""WITH named AS (SELECT DISTINCT doc_id::VARCHAR AS doc_id FROM ({selection}))
        SELECT count(record), count(doc_id) - count(record),
            min(doc_id) FILTER (record IS NULL), bool_or(doc_id IS NULL)
        FROM named LEFT JOIN {documents} USING (doc_id)""",
    )[0]
    reasons = [f"{n_unknown:,} doc_id values that no stored document has, such as {example!r}"] * bool(n_unknown)
    reasons += ["the rows whose doc_id is null"] * bool(has_null)
    return f"{n_used:,} documents used. Not used: {'; '.join(reasons)}." if reasons else None
