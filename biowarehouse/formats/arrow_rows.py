"""Parsed rows as an Arrow table. Callers pass the stored table's schema in, since formats may not import the store."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa


def table_from_tuples(rows: Sequence[tuple[Any, ...]], schema: pa.Schema) -> pa.Table:
    """Each tuple has a value for every column of `schema`, in its order."""
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))
