"""Which documents a view holds, and whether a run's view still holds what the run read."""

import json
from collections.abc import Callable
from functools import cache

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
    return _summed(db, "digest", documents)


def rows_fingerprint(db: Connection, query: str) -> str:
    return _summed(db, "md5_number_lower(listed::VARCHAR)", query)


def _summed(db: Connection, digest: str, query: str) -> str:
    # Through `query`, so that stored text can only ever be part of one SELECT.
    return value(db, "FROM query(?)", f"SELECT count(*) || ':' || coalesce(sum({digest}), 0) FROM ({query}) AS listed")


def mark_stale(db: Connection) -> None:
    @cache
    def now(measure: Callable[[Connection, str], str], query: str) -> str | None:
        try:
            return measure(db, query)
        except duckdb.Error:  # The view has been dropped or broken.
            return None

    listed = "SELECT run, view_name, view_filter, fingerprint, dependencies, stale FROM meta.runs"
    for run, view, where, then, dependencies, was_stale in rows(db, f"{listed} WHERE fingerprint IS NOT NULL"):
        stale = now(fingerprint, documents_query(view_query(view, where))) != then or any(
            now(rows_fingerprint, query) != found for query, found in json.loads(dependencies).items()
        )
        if stale != was_stale:
            db.execute("UPDATE meta.runs SET stale = ? WHERE run = ?", [stale, run])
