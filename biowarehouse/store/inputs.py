"""Which documents a view holds, and whether a run's view still holds what the run read."""

import duckdb

from biowarehouse.store.connection import Connection, rows, value
from biowarehouse.store.quoting import identifier


def view_query(view: str, where: str | None) -> str:
    condition = f" WHERE ({where}\n)" if where else ""
    return f"FROM {identifier(view)}{condition}"


def documents_query(selection: str) -> str:
    """The stored documents among the rows of a query or table that has a `doc_id`."""
    return (
        "SELECT doc_id, record, digest, n_words FROM stored.current_records "
        f"WHERE doc_id IN (SELECT doc_id::VARCHAR FROM ({selection}))"
    )


def fingerprint(db: Connection, documents: str) -> str:
    # As a relation, so that a stored condition can only ever be part of one SELECT.
    query = f"SELECT count(*) || ':' || coalesce(sum(digest), 0) FROM ({documents})"
    return value(db, "FROM query(?)", query)


def mark_stale(db: Connection) -> None:
    views = "SELECT DISTINCT view_name, view_filter FROM meta.runs WHERE fingerprint IS NOT NULL"
    for view, where in rows(db, views):
        try:
            now = fingerprint(db, documents_query(view_query(view, where)))
        except duckdb.Error:  # The view has been dropped or broken.
            now = ""
        db.execute(
            "UPDATE meta.runs SET stale = fingerprint <> ? "
            "WHERE view_name = ? AND view_filter IS NOT DISTINCT FROM ? AND fingerprint IS NOT NULL",
            [now, view, where],
        )
