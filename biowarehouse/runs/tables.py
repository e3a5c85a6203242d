"""The tables that runs write: built-in ones, and those that a model declares for itself."""

from typing import TYPE_CHECKING, Any

import duckdb

from biowarehouse.errors import SettingError, WarehouseError
from biowarehouse.runs import run_table
from biowarehouse.runs.model import Model
from biowarehouse.store import names
from biowarehouse.store.changes import run_key
from biowarehouse.store.connection import Connection, value
from biowarehouse.store.parts import USER_PREFIX
from biowarehouse.store.quoting import identifier
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.store.stored_views import is_replaced

if TYPE_CHECKING:
    import pyarrow as pa


def require_usable(snapshot: Snapshot, model: Model) -> None:
    """Each of a model's own tables must have a name that is free, or that only its own runs have used.

    It may gain or lose columns, but the types of the others must fit the rows that those runs stored.
    """
    if not model.tables:
        return
    ours = {run_key(run["run"]) for run in run_table.all_runs(snapshot).values() if run["model"] == model.name}
    for table in model.tables:
        schema = declared_schema(snapshot.db, model, names.require_valid(table))
        owners = {part.owner for part in snapshot.parts(USER_PREFIX + table)}
        if not owners or not owners <= ours or is_replaced(snapshot.db, USER_PREFIX + table):
            names.require_no_relation(snapshot.db, table)
        if owners:
            _require_compatible(snapshot.db, table, schema)


def _require_compatible(db: Connection, table: str, schema: "pa.Schema") -> None:
    stored, declared = db.sql(f"FROM stored.{identifier(USER_PREFIX + table)}"), db.from_arrow(schema.empty_table())
    stored_types = dict(zip(map(str.lower, stored.columns), stored.types, strict=True))
    for name, new in zip(declared.columns, declared.types, strict=True):
        old = stored_types.get(name.lower(), new)
        one_fits = f"can_cast_implicitly(NULL::{old}, NULL::{new}) OR can_cast_implicitly(NULL::{new}, NULL::{old})"
        if not value(db, f"SELECT {one_fits}"):
            raise SettingError(
                f"The column {name} of {table} is declared as {new}, but earlier runs stored it as {old}. "
                "Drop those runs, or rename the column."
            )


def declared_schema(db: Connection, model: Model, table: str) -> "pa.Schema":
    """The columns of one of a model's own tables, after `run`."""
    try:
        return (
            db.sql(f"SELECT unnest(NULL::STRUCT(run VARCHAR, {model.tables[table]})) LIMIT 0").to_arrow_table().schema
        )
    except duckdb.Error as error:
        raise SettingError(
            f"The model {model.name} must declare the columns of {table} as in 'doc_id VARCHAR, score DOUBLE', "
            f"and without run: {error}"
        ) from error


def as_arrow(frame: Any) -> "pa.Table":
    """From a Polars, pandas or Arrow table. A pandas index is kept if it has a name."""
    import pyarrow as pa

    library = type(frame).__module__.partition(".")[0]
    if isinstance(frame, pa.Table):
        return frame
    if library == "polars" and hasattr(frame, "lazy"):
        import polars as pl

        collected = frame.lazy().collect()
        if objects := [name for name, kind in collected.schema.items() if kind == pl.Object]:
            # Arrow would get their addresses in memory.
            raise WarehouseError(f"The column {objects[0]} holds Python objects. Make them text, numbers or lists.")
        return collected.to_arrow(compat_level=pl.CompatLevel.oldest())
    if library == "pandas" and hasattr(frame, "columns"):
        return pa.Table.from_pandas(frame, preserve_index=any(frame.index.names))
    if isinstance(frame, pa.RecordBatch | pa.RecordBatchReader | duckdb.DuckDBPyRelation):
        return pa.table(frame)
    raise WarehouseError(f"Expected a Polars, pandas or Arrow table, not {type(frame).__name__}.")


def conformed(frame: Any, schema: "pa.Schema", table: str, run: str) -> "pa.Table":
    """The frame with a table's columns and types. `run` is filled in, and any other column that it lacks is null."""
    import pyarrow as pa

    given = as_arrow(frame)
    if extra := [name for name in given.column_names if name not in schema.names]:
        raise WarehouseError(f"{table} has no column {extra[0]!r}. Its columns are {', '.join(schema.names)}.")
    columns = {name: given[name] if name in given.column_names else pa.nulls(len(given)) for name in schema.names}
    try:
        return pa.table(columns | {"run": pa.repeat(run, len(given))}).cast(schema)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
        raise WarehouseError(f"The rows for {table} do not fit its types: {error}") from error
