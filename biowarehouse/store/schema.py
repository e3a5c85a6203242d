"""The stored tables' columns, as the files in `schemas/` state them."""

from functools import cache
from typing import TYPE_CHECKING

import duckdb

from biowarehouse.store import definitions

if TYPE_CHECKING:
    import pyarrow as pa


@cache
def arrow_schema(table: str) -> "pa.Schema":
    with duckdb.connect(config={"threads": 1}) as db:
        db.execute(f"CREATE SCHEMA shape; {definitions.read('schemas')[table]}")
        return db.table(f"shape.{table}").to_arrow_table().schema
