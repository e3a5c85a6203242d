"""Find a user's function, send it to workers, and call it on one batch."""

import sys
import sysconfig
import traceback
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import cloudpickle
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from biowarehouse.errors import FunctionError, SettingError, WarehouseError
from biowarehouse.models.functions.batches import doc_id_column
from biowarehouse.parallel.pickling import pickle_with_modules
from biowarehouse.runs.tables import as_arrow

Function = Callable[[pl.DataFrame], Any]

_DOCUMENTS_NAMED = 200


def import_function(place: str) -> Function:
    """From MODULE:FUNCTION or FILE.py:FUNCTION. The working folder is searched first, as `python -m` does."""
    module, _, name = place.rpartition(":")
    if not module or not name:
        raise SettingError(f"Name the function as MODULE:FUNCTION, such as my_code:count_words, not as {place!r}.")
    is_file = module.endswith(".py")
    sys.path.insert(0, str(Path(module).resolve().parent if is_file else Path.cwd()))
    try:
        return resolve_name(f"{Path(module).stem if is_file else module}:{name}")
    except Exception as error:
        raise SettingError(f"Cannot import {place}: {_explained(error)}") from error


def describe_function(function: Function) -> str:
    named = getattr(function, "func", function)  # Through a partial.
    return f"{getattr(named, '__module__', '')}:{getattr(named, '__qualname__', type(named).__qualname__)}"


def pickled(function: Function, *, by_value: bool) -> bytes:
    """With `by_value`, a module that is not installed goes along, since a cluster's workers could not import it."""
    try:
        return pickle_with_modules(function, [function] if by_value else [])
    except Exception as error:
        raise SettingError(
            f"{describe_function(function)} cannot be sent to other processes: {error}. "
            "Open files and connections inside it, or run it in this process with workers=1."
        ) from error


def pack(batch: pa.Table) -> pa.Buffer:
    """Pickling a slice would copy all of the table that it was cut from."""
    with pa.ipc.new_stream(sink := pa.BufferOutputStream(), batch.schema) as writer:
        writer.write_table(batch)
    return sink.getvalue()


@lru_cache(maxsize=1)
def _unpickled(function: bytes) -> Function:
    """Once a worker, so that whatever the function caches, such as a model, serves every batch."""
    try:
        return cloudpickle.loads(function)
    except ImportError as error:
        raise WarehouseError(f"A worker cannot load the function: {_explained(error)}") from error


def call_in_worker(function: bytes, batch: pa.Buffer, first_row: int, output: Path) -> None:
    call(_unpickled(function), pa.ipc.open_stream(batch).read_all(), first_row, output)


def call(function: Function, batch: pa.Table, first_row: int, output: Path) -> None:
    frame = _as_polars(batch)
    try:
        returned = as_arrow(function(frame))
        if durations := [column.name for column in returned.schema if pa.types.is_duration(column.type)]:
            raise WarehouseError(
                f"The column {durations[0]} holds durations, which would be stored without their unit. "
                "Return a number, such as dt.total_seconds()."
            )
        if returned.num_columns:  # A frame made from an empty list has none.
            pq.write_table(returned, output, compression="snappy", store_schema=False)
    except (Exception, SystemExit, pl.exceptions.PanicException) as error:
        raise FunctionError(
            f"{describe_function(function)} failed, and nothing was stored. {_explained(error)}\n"
            f"The batch had {_described(batch, first_row)}."
        ) from error


def _as_polars(batch: pa.Table) -> pl.DataFrame:
    try:
        return pl.DataFrame(batch)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise SettingError(
            f"Polars cannot read a column of the view. Cast it to another type, or leave it out. {error}"
        ) from error


def _described(batch: pa.Table, first_row: int) -> str:
    rows = f"rows {first_row + 1:,} to {first_row + len(batch):,} of the view"
    column = doc_id_column(batch.column_names)
    if column is None:
        return rows
    ids = batch[column].unique()
    more = f" and {len(ids) - _DOCUMENTS_NAMED:,} more" * (len(ids) > _DOCUMENTS_NAMED)
    return f"{rows}, from the documents {', '.join(map(str, ids[:_DOCUMENTS_NAMED].to_pylist()))}{more}"


def _explained(error: BaseException) -> str:
    """The error, with the line of the user's code that it came from, and how to get a library that is missing."""
    if isinstance(error, WarehouseError):
        return str(error)
    libraries = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), str(Path(__file__).parent), "<frozen")
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(libraries)]
    text = f"{type(error).__name__}: {error}" + "".join(f" (in {f.name}, line {f.lineno})" for f in own[-1:])
    if isinstance(error, ImportError) and "pandas" in str(error):
        return f"{text}\nInstall pandas with: pip install pandas"
    return text
