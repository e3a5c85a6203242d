"""Which documents a view holds, and whether a run's view still holds what the run read."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any

import duckdb

from biowarehouse.store.connection import Connection, column, rows, value
from biowarehouse.store.quoting import identifier

_DEFINITIONS = """SELECT view_name, sql FROM duckdb_views() WHERE database_name = 'warehouse'
    UNION ALL SELECT function_name, macro_definition FROM duckdb_functions() WHERE database_name = 'warehouse'"""
_EDITED = """
SELECT name FROM (
    SELECT database_name, schema_name, view_name AS name, sql FROM duckdb_views()
    UNION ALL SELECT database_name, schema_name, function_name,  -- A definition does not show its defaults.
        CASE WHEN comment IS NULL AND schema_name <> 'stored' THEN database_name ELSE macro_definition END
    FROM duckdb_functions()
    UNION ALL SELECT database_name, schema_name, table_name, database_name
    FROM duckdb_tables() WHERE schema_name NOT IN ('meta', 'shape')
)
WHERE database_name IN ('warehouse', 'original')
GROUP BY schema_name, name, sql HAVING count(DISTINCT database_name) = 1"""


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


def mark_stale(db: Connection, changed: set[str] | None, new_runs: set[str]) -> None:
    """Look at the runs that read any of the `changed` tables, views and macros; or at all, if that is None.

    And at the `new_runs`, since their views may have changed while they ran.
    """

    @cache
    def now(measure: Callable[[Connection, str], str], query: str) -> str | None:
        try:
            return measure(db, query)
        except (duckdb.InterruptException, duckdb.OutOfMemoryException):
            raise
        except duckdb.Error:  # The view has been dropped or broken.
            return None

    listed = "SELECT run, view_name, view_filter, fingerprint, dependencies, stale FROM meta.runs"
    runs = rows(db, f"{listed} WHERE fingerprint IS NOT NULL") if changed is None or changed or new_runs else []
    affected = _built_on(db, changed) if runs and changed else set()
    for run, view, where, then, dependencies, was_stale in runs:
        read: list[tuple[Any, str, str]] = [(fingerprint, documents_query(view_query(view, where)), then)]
        read += [(rows_fingerprint, query, found) for query, found in json.loads(dependencies).items()]
        if changed is None or run in new_runs or any(_words(query) & affected for _, query, _ in read):
            stale = any(now(measure, query) != found for measure, query, found in read)
            if stale != was_stale:
                db.execute("UPDATE meta.runs SET stale = ? WHERE run = ?", [stale, run])


def edited_names(db: Connection) -> set[str]:
    """What a statement may have changed: a user's tables and macros, and whatever differs from `original`."""
    return set(column(db, _EDITED))


def _built_on(db: Connection, tables: set[str]) -> set[str]:
    """Words, one of which is in any query that reads the tables. A chance match costs only a needless look."""
    defined = [(_words(name), _words(text or "none")) for name, text in rows(db, _DEFINITIONS)]
    found: set[str] = set()
    more = {word for table in tables for word in _words(table)}
    while more - found:
        found |= more
        more = {word for name, used in defined if used & found for word in name}
    return found


def _words(sql: str) -> set[str]:
    """A name that has none is taken for a word that every query has."""
    return set(re.findall(r"\w+", sql.lower())) or {"from"}
