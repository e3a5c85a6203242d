"""Stream a view through a user's function, and store what it returns as a view of the run's name."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.parquet as pq

from biowarehouse import settings as settings_module
from biowarehouse.errors import EmptySubsetError, SettingError, WarehouseError
from biowarehouse.models.functions import APPLY, ApplySettings
from biowarehouse.models.functions.batches import batches, default_batch_size, doc_id_column
from biowarehouse.models.functions.calls import call, call_in_worker, describe_function, pack, pickled
from biowarehouse.runs.job import Job
from biowarehouse.runs.requests import Queue, Request
from biowarehouse.store import names
from biowarehouse.store.connection import limit_memory, value
from biowarehouse.store.parts import USER_PREFIX
from biowarehouse.store.quoting import file_literal
from biowarehouse.store.resolve import copy_part
from biowarehouse.store.snapshot import Snapshot

_ROWS_PER_GROUP = 20_480


def request_apply(
    queue: Queue,
    snapshot: Snapshot,
    function: Callable[..., Any],
    view: str,
    where: str | None,
    name: str | None,
    given: dict[str, object],
) -> str:
    if not callable(function):
        raise SettingError(f"apply takes a function, and then the name of a view, not {function!r}.")
    view = queue.checked_view(view, where, APPLY)
    settings = settings_module.parse(ApplySettings, given | {"function": describe_function(function)})
    request = Request("train", "", APPLY, settings, view, where, reads_rows=True)
    has_documents = bool(doc_id_column(snapshot.db.sql("FROM query(?)", params=[request.selection]).columns))
    model = replace(APPLY, train=partial(_apply, function), needs=("doc_id",) * has_documents)
    name = queue.add(
        replace(request, model=model), name or names.from_text(f"{getattr(function, '__name__', 'apply')}_{view}")
    )
    names.require_no_relation(snapshot.db, name)
    return name


def _apply(function: Callable[..., Any], job: Job, settings: ApplySettings) -> None:
    """Each call leaves its rows in a file. They are then joined, in the view's order, with types that fit them all."""
    db, selection = job.db, job.request.selection
    limit_memory(db)
    n_rows = value(db, "SELECT count(*) FROM query(?)", selection)
    if not n_rows:
        raise EmptySubsetError(f"Cannot apply {settings.function} to {job.request.view!r}: it has no rows.")
    batch_size = settings.batch_size or default_batch_size(n_rows)
    (folder := job.workspace / "batches").mkdir()
    files: list[Path] = []
    n_read = 0
    with (
        job.executor.workers(settings.workers if n_rows > batch_size else 1) as workers,
        job.reporter.bar(f"Applying {settings.function}") as progress,
    ):
        sent = None if workers.is_here else pickled(function, by_value=bool(job.executor.cluster))
        for batch in batches(db, selection, batch_size):
            files.append(file := folder / f"{len(files):09}.parquet")
            if sent:
                workers.submit(call_in_worker, sent, pack(batch), n_read, file)
            else:
                call(function, batch, n_read, file)
            progress((n_read := n_read + len(batch)) / n_rows)
        workers.finish()
    if not (files := [file for file in files if file.exists()]):
        raise WarehouseError(f"{settings.function} returned no columns for any batch, so there is nothing to store.")
    results = (
        f"FROM read_parquet([{', '.join(map(file_literal, files))}], union_by_name = true, hive_partitioning = false)"
    )
    try:
        job.add(copy_part(db, job.workspace, USER_PREFIX + job.name, results, _ROWS_PER_GROUP, even_if_empty=True))
    except (duckdb.ConversionException, duckdb.InvalidInputException, duckdb.BinderException) as error:
        raise WarehouseError(
            f"The tables that {settings.function} returned do not fit together: {_differing_types(files) or error}. "
            "Give each column one type in every batch."
        ) from error


def _differing_types(files: list[Path]) -> str:
    types: dict[str, set[str]] = {}
    for file in files:
        for column in pq.read_schema(file):
            types.setdefault(column.name, set()).add(str(column.type))
    return "; ".join(f"{name} is {' or '.join(sorted(seen))}" for name, seen in types.items() if len(seen) > 1)
