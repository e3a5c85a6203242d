"""What `schemas/storage.toml` declares about particular tables and columns. That file gives the reasons."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from biowarehouse.store.declarations import storage_toml

ROW_GROUP_SIZE = 122_880
"""DuckDB's default, in rows."""


class ColumnEncodings(NamedTuple):
    without_dictionary: list[str]
    with_statistics: list[str]
    uncompressed_lists: list[str]


class Compaction(NamedTuple):
    tables: list[str]
    key: str
    obsolete_keys: str
    max_small_parts: dict[str, int]


class ResolvedTable(NamedTuple):
    inputs: list[str]
    """It is computed again when a commit changes one of these stored tables, which are not resolved ones."""
    conditional_inputs: Mapping[str, list[str]] = MappingProxyType({})
    """Further inputs, each under the name of the query in `sql/conditions` that says whether it counts just now.
    The table's own query can read that answer from the SQL variable of the same name."""
    incremental_over: str | None = None
    """An input, X, whose new rows the query can read from the view `new_X`. After an upgrade, or if rows have been
    removed, the table is emptied first, the view has all the rows, and the SQL variable `from_scratch` is true."""
    appends: bool = False
    """Whether an incremental query returns only the rows to add, rather than the whole table."""
    ignores_owned_parts: bool = False
    """Whether parts that have an owner give it no rows, so that removing them needs no rebuild."""
    row_group_size: int = ROW_GROUP_SIZE


class StorageRules(NamedTuple):
    reserved_sources: list[str]
    columns: ColumnEncodings
    planned_rows: dict[str, str]
    compaction: Compaction
    resolved: dict[str, ResolvedTable]
    """In the order in which they are computed."""


@cache
def storage_rules() -> StorageRules:
    import tomllib  # A plain query need not load it.

    declared = tomllib.loads(storage_toml())
    return StorageRules(
        declared["reserved_sources"],
        ColumnEncodings(**declared["columns"]),
        declared["planned_rows"],
        Compaction(**declared["compaction"]),
        {table: ResolvedTable(**keys) for table, keys in declared["resolved"].items()},
    )
