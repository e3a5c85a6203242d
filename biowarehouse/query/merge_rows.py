"""Merge two writers' changes to the rows of one table. An update counts as a deletion and an insertion."""

import secrets

import duckdb

from biowarehouse import sql_files
from biowarehouse.store.connection import Connection, column, rows, value
from biowarehouse.store.quoting import identifier


def conflict(what: str) -> duckdb.TransactionException:
    return duckdb.TransactionException(
        f"TransactionContext Error: Conflict on commit: another writer has changed {what} since this transaction "
        "began. None of its changes to the warehouse were stored. Run it again."
    )


def _with_digests(table: str) -> str:
    """A query for the rows, each with its position and a digest of its text, which no collation can blur."""
    digest = "md5_number(row(*COLUMNS(*))::VARCHAR)"
    return f"SELECT *, row_number() OVER () AS _row_position, {digest} AS _row_digest FROM {table}"


def rows_digest(db: Connection, table: str) -> object:
    """Equal only for the same rows in the same order."""
    return value(db, f"SELECT sum(hash(_row_position || ':' || _row_digest)) FROM ({_with_digests(table)})")


def stage_rows(db: Connection, label: str, table: str, change: tuple[str, str] | None = None) -> str:
    """Copy a table's rows to a temporary one, and return its name.

    `change` names the table before and after our transaction. The rows that we deleted are left out, and those that
    we inserted come last.
    """
    staged = f"staged_{secrets.token_hex(8)}"
    if not change:
        db.execute(f"CREATE TEMP TABLE {staged} AS {_with_digests(table)}")
        return staged
    repeat = "row_number() OVER (PARTITION BY _row_digest ORDER BY _row_position) AS _row_repeat"
    theirs, before, after = (f"(SELECT *, {repeat} FROM ({_with_digests(name)}))" for name in (table, *change))

    def without(kept: str, other: str) -> str:
        return f"(FROM {kept} ANTI JOIN {other} USING (_row_digest, _row_repeat))"

    deleted = without(before, after)
    if value(db, f"SELECT count(*) FROM {without(deleted, theirs)}"):
        raise conflict(f"the same rows of {label}")
    last = value(db, f"SELECT count(*) FROM {table}")
    inserted = f"SELECT * REPLACE (_row_position + {last} AS _row_position) FROM {without(after, before)}"
    db.execute(f"CREATE TEMP TABLE {staged} AS FROM {without(theirs, deleted)} UNION ALL {inserted}")
    return staged


def fill(db: Connection, schema: str, name: str, staged: str) -> None:
    """Move staged rows into a table. One that refers to another row of its table must wait for that row."""
    table = f"warehouse.{identifier(schema)}.{identifier(name)}"
    stored_columns = column(db, sql_files.load(__file__, "stored_columns"), schema=schema, name=name)
    columns = ", ".join(map(identifier, stored_columns))
    conditions = ["true"]
    for keys, referenced in rows(db, sql_files.load(__file__, "self_references"), schema=schema, name=name):
        own = [f"{staged}.{identifier(key)}" for key in keys]
        equal = " AND ".join(f"{key} = parent.{identifier(to)}" for key, to in zip(own, referenced, strict=True))
        conditions.append(f"({' IS NULL OR '.join(own)} IS NULL OR EXISTS (FROM {table} AS parent WHERE {equal}))")
    while value(db, f"SELECT count(*) FROM {staged}"):
        db.execute(f"CREATE OR REPLACE TEMP TABLE ready AS FROM {staged} WHERE {' AND '.join(conditions)}")
        source = "ready" if value(db, "SELECT count(*) FROM ready") else staged  # Then DuckDB names what is missing.
        db.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {source} ORDER BY _row_position")
        db.execute(f"DELETE FROM {staged} WHERE _row_position IN (SELECT _row_position FROM {source})")
