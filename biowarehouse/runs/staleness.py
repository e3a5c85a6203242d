"""Which documents a view holds, and whether a run's view still holds what the run read."""

import json
import re
from collections.abc import Callable
from functools import cache

import duckdb

from biowarehouse import sql_files
from biowarehouse.store.connection import Connection, column, dicts, rows, value
from biowarehouse.store.folder import Published
from biowarehouse.store.quoting import identifier

Fingerprinter = Callable[[Connection, str], str]


def view_query(view: str, where: str | None) -> str:
    condition = f" WHERE ({where}\n)" if where else ""
    return f"FROM {identifier(view)}{condition}"


def documents_query(selection: str) -> str:
    """The stored documents among the rows of a query or table that has a `doc_id`."""
    return (
        "SELECT doc_id, record, digest, n_words FROM stored.current_records "
        f"WHERE doc_id IN (SELECT selected.doc_id::VARCHAR FROM ({selection}) AS selected)"
    )


def readers_query(selection: str) -> str:
    """How many of those documents each version of a reader has read. Another version may end sentences elsewhere."""
    return (
        "SELECT reader_version, count(*) FROM stored.current_records "
        f"WHERE doc_id IN (SELECT selected.doc_id::VARCHAR FROM ({selection}) AS selected) GROUP BY ALL"
    )


def fingerprint(db: Connection, documents: str) -> str:
    return _count_and_sum(db, "digest", documents)


def rows_fingerprint(db: Connection, query: str) -> str:
    return _count_and_sum(db, "md5_number_lower(listed::VARCHAR)", query)


def _count_and_sum(db: Connection, digest: str, query: str) -> str:
    # Through `query`, so that stored text can only ever be part of one SELECT.
    return value(db, "FROM query(?)", f"SELECT count(*) || ':' || coalesce(sum({digest}), 0) FROM ({query}) AS listed")


def mark_stale(db: Connection, published: Published, prepare: Callable[[], None]) -> None:
    """Update `runs.stale` for each run that reads something which a commit has changed.

    A new run is checked too if anything else was committed while it ran.
    `prepare` is called before the first view is read, if any is.
    """
    prepare = cache(prepare)

    @cache
    def current_digest(fingerprinter: Fingerprinter, query: str) -> str | None:
        prepare()
        try:
            return fingerprinter(db, query)
        except (duckdb.InterruptException, duckdb.OutOfMemoryException):
            raise
        except duckdb.Error:  # The view has been dropped or broken.
            return None

    changed = set(published.tables)
    if published.is_edited:
        changed |= set(column(db, sql_files.load(__file__, "edited_names")))
    if not (changed or published.runs or published.has_unknown_changes):
        return
    runs = dicts(db, "FROM meta.runs WHERE status = 'done' AND dependencies IS NOT NULL")
    affected = _dependent_words(db, changed) if runs and changed else set()
    for run in runs:
        inputs: list[tuple[Fingerprinter, str, str | None]] = []
        if run["view_name"]:
            documents = documents_query(view_query(run["view_name"], run["view_filter"]))
            inputs += [(fingerprint, documents, run["fingerprint"])] * bool(run["fingerprint"])
        inputs += [(rows_fingerprint, query, recorded) for query, recorded in json.loads(run["dependencies"]).items()]
        is_affected = published.has_unknown_changes or any(_words(query) & affected for _, query, _ in inputs)
        if any(recorded is None for *_, recorded in inputs):  # A query calls a Python function, which we lack here.
            has_new_text = bool(run["n_documents"]) and "records" in changed
            stale = run["stale"] or (run["run"] not in published.runs and (is_affected or has_new_text))
        elif is_affected or run["run"] in published.overtaken_runs:
            stale = any(current_digest(fingerprinter, query) != recorded for fingerprinter, query, recorded in inputs)
        else:
            continue
        if stale != run["stale"]:
            db.execute("UPDATE meta.runs SET stale = ? WHERE run = ?", [stale, run["run"]])


def _dependent_words(db: Connection, tables: set[str]) -> set[str]:
    """The words in the names of the tables, and of all views and macros that use them, directly or not.

    A query that reads the tables has one of these words. A chance match costs only a needless check.
    """
    defined = [
        (_words(name), _words(text or "none")) for name, text in rows(db, sql_files.load(__file__, "definitions"))
    ]
    reached: set[str] = set()
    more = {word for table in tables for word in _words(table)}
    while more - reached:
        reached |= more
        more = {word for name, used in defined if used & reached for word in name}
    return reached


def _words(sql: str) -> set[str]:
    """For a name of punctuation alone, "from", so that it matches every query."""
    return set(re.findall(r"\w+", sql.lower())) or {"from"}
