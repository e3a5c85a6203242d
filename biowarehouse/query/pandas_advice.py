"""Tell a user who asks for a pandas frame how to get pandas. DuckDB only says that it is missing."""

from functools import cache
from importlib.util import find_spec
from typing import Any

import duckdb

from biowarehouse.errors import WarehouseError


class _RelationWithoutPandas(duckdb.DuckDBPyRelation):
    __slots__ = ()

    def df(self, **options: Any) -> Any:
        if not find_spec("pandas"):  # A notebook's user may have installed it since.
            raise WarehouseError("This needs pandas. Install it with: pip install pandas. Or call pl() for Polars.")
        return super().df(**options)

    fetchdf = to_df = df


@cache
def _had_pandas() -> bool:
    return find_spec("pandas") is not None


def with_pandas_advice(relation: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    if not _had_pandas():
        relation.__class__ = _RelationWithoutPandas
    return relation
