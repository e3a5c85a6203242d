"""Carry out requests. A run's results appear in one commit, or not at all."""

import errno
import json
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import fields
from functools import partial

from biowarehouse import settings as settings_module
from biowarehouse.errors import CatalogBusyError, SettingError, WarehouseError, is_interruption
from biowarehouse.runs import delegation, run_table
from biowarehouse.runs.context import Context
from biowarehouse.runs.job import Job
from biowarehouse.runs.model import Model, function_of, require_task
from biowarehouse.runs.requests import Request
from biowarehouse.runs.selection import select_inputs
from biowarehouse.store.changes import Change, run_key, run_workspace, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import value
from biowarehouse.store.parts import USER_PREFIX, Part


def run_all(context: Context, requests: Sequence[Request]) -> None:
    """One job's failure does not stop the rest, so that a grid loses only that cell."""
    failures = []
    for request in requests:
        try:
            if request.task == "evaluate":
                _evaluate(context, request)
            else:
                with recorded(context, request) as job:
                    perform(job)
        except Exception as error:
            if len(requests) == 1 or stops_every_job(error):
                raise
            failures.append((request.name, error))
    if failures:
        listed = "".join(f"\n  {name}: {failure_reason(error)}" for name, error in failures)
        summary = f"{len(failures)} of {len(requests)} jobs failed; the rest are done."
        raise WarehouseError(summary + listed) from failures[0][1]


def stops_every_job(error: BaseException) -> bool:
    """Ctrl-C, or a disk on which no later job could store its results."""
    is_unwritable = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
    return is_unwritable or is_interruption(error)


def failure_reason(error: BaseException) -> str:
    """An error that is not ours, as from a user's model, needs its type: a KeyError's message is only the key."""
    if isinstance(error, WarehouseError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


@contextmanager
def _job(context: Context, request: Request) -> Iterator[Job]:
    with ExitStack() as stack:
        snapshot = stack.enter_context(context.snapshot())
        try:
            scratch = stack.enter_context(workspace(context.folder, run_workspace(context.folder, request.name)))
        except BlockingIOError:
            raise SettingError(
                f"Another job is at work on {request.name!r}. Wait for it, or choose another name."
            ) from None
        snapshot.refresh()
        yield Job(request, context, snapshot, scratch)


@contextmanager
def recorded(context: Context, request: Request) -> Iterator[Job]:
    """The driver's part of a run: lock its name, list it as running, and then commit its results or its failure."""
    started, folder = time.monotonic(), context.folder
    with _job(context, request) as job:
        run_table.require_free(job.snapshot, request.name, is_ours=True)
        row, results = run_table.new_row(request.name, request.model.name) | request.row(), job.results

        def ended(status: str, **more: object) -> run_table.Run:
            results.note_versions()
            versions = json.dumps(results.versions | request.model_versions())
            return row | {"status": status, "seconds": time.monotonic() - started, "versions": versions} | more

        try:
            with suppress(CatalogBusyError):  # The job need not wait: this is published with its results.
                commit(folder, Change(runs=[row | {"required_runs": request.runs_read()}]))
            job.snapshot.refresh()  # That commit may have migrated the warehouse.
            results.change.read_commit = value(job.db, "SELECT n_commits FROM meta.format")
            if job.executor.cluster:
                delegation.pin(job)
            yield job
        except BaseException as error:
            interrupted = is_interruption(error)
            reason = "Stopped by the user." if interrupted else failure_reason(error)
            with suppress(OSError, WarehouseError):  # Then the next command records it as interrupted.
                commit(folder, Change(runs=[ended("interrupted" if interrupted else "failed", reason=reason)]))
            raise
        results.change.parts.sort(key=partial(_export_order, request.model))
        can_repeat = None not in results.dependencies.values()
        results.change.runs.append(
            ended(
                "done",
                n_documents=results.n_documents,
                fingerprint=results.fingerprint if can_repeat and results.fingerprint else None,
                dependencies=json.dumps(results.dependencies),
                constants=json.dumps(results.constants) if results.constants else None,
                required_runs=sorted(set(results.required_runs)),
            )
        )
        commit(folder, results.change, job.workspace)
    documents = f"{results.n_documents:,} documents" if request.model.needs else "done"
    context.reporter.note(f"Run {request.name}: {documents} in {time.monotonic() - started:.1f} s.")


def _export_order(model: Model, part: Part) -> int:
    """Parts are listed in the order of `Model.results`, so that `export` finds the main table without the model."""
    table = part.table_name.removeprefix(USER_PREFIX)
    return model.results.index(table) if table in model.results else len(model.results)


def perform(job: Job) -> None:
    """Select a run's inputs and call its model, on the driver or on a worker."""
    select_inputs(job)
    if job.executor.cluster and job.request.task in job.request.model.by_document:
        delegation.in_shares(job, _call_model)
    else:
        _call_model(job)


def _call_model(job: Job) -> None:
    request = job.request
    function = function_of(require_task(request.model, request.task))
    if not request.trained_run:
        return function(job, request.settings)
    trained, kind = run_table.finished(job.snapshot, request.trained_run), request.model.settings
    known = {setting.name for setting in fields(kind)}  # A model may have dropped a setting since.
    stored = {name: given for name, given in run_table.settings_of(trained).items() if name in known}
    return function(job, trained, settings_module.parse(kind, stored))


def _evaluate(context: Context, request: Request) -> None:
    """An evaluation replaces the one before it, and leaves what training measured."""
    with _job(context, request) as job:
        job.tags = {"source": "evaluate"}
        job.results.change.drop.append(job.tags | {"owner": run_key(job.name)})
        run = run_table.finished(job.snapshot, job.name)
        function_of(require_task(request.model, "evaluate"))(job, run, request.settings)
        commit(context.folder, job.results.change, job.workspace)
