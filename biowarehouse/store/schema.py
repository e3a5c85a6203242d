"""The stored tables' columns, as the files in `schemas/` state them."""

from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

import duckdb

from biowarehouse.store import declarations

if TYPE_CHECKING:
    import pyarrow as pa

_CONNECTION_LOCK = Lock()


@cache
def arrow_schema(table: str) -> "pa.Schema":
    create = declarations.parse(declarations.read("schemas")[table]).create
    with _CONNECTION_LOCK:
        db = _empty_database().execute(create.replace("CREATE TABLE", "CREATE OR REPLACE TABLE"))
        return db.table(f"shape.{table}").to_arrow_table().schema


@cache
def _empty_database() -> duckdb.DuckDBPyConnection:
    """Shared by all tables, since opening a database takes far longer than creating a table in it."""
    return duckdb.connect(config={"threads": 1}).execute("CREATE SCHEMA shape")
