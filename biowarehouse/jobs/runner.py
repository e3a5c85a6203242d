"""Carry out requests. A run's results appear in one commit, or not at all."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from biowarehouse.errors import CatalogBusyError, EmptySubsetError, SettingError, WarehouseError, is_interruption
from biowarehouse.jobs import cluster, delegation, registry, runs
from biowarehouse.jobs.accounting import unused_rows
from biowarehouse.jobs.job import DOCUMENTS, REQUESTED, SELECTED, Job
from biowarehouse.jobs.requests import RESOLVE_LIST, Request
from biowarehouse.jobs.subsets import why_empty
from biowarehouse.progress import Reporter
from biowarehouse.store.changes import Change, run_key, run_workspace, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import value
from biowarehouse.store.folder import Folder
from biowarehouse.store.inputs import documents_query, fingerprint, view_query
from biowarehouse.store.quoting import literal
from biowarehouse.store.resolve import copy_part
from biowarehouse.store.snapshot import Snapshot


def run_all(folder: Folder, requests: Sequence[Request], reporter: Reporter) -> None:
    """One job's failure does not stop the rest, so that a grid loses only that cell. Ctrl-C stops them all."""
    failures = []
    for request in requests:
        try:
            if request.task == "evaluate":
                _evaluate(folder, request, reporter)
            else:
                with recorded(folder, request, reporter) as job:
                    perform(request, job)
        except WarehouseError as error:
            if len(requests) == 1:
                raise
            failures.append(f"\n  {request.name}: {error}")
    if failures:
        raise WarehouseError(f"{len(failures)} of {len(requests)} jobs failed; the rest are done.{''.join(failures)}")


@contextmanager
def _job(folder: Folder, request: Request, reporter: Reporter) -> Iterator[Job]:
    with ExitStack() as stack:
        snapshot = stack.enter_context(Snapshot(folder))
        try:
            scratch = stack.enter_context(workspace(folder, run_workspace(folder, request.name)))
        except BlockingIOError:
            raise SettingError(
                f"Another job is at work on {request.name!r}. Wait for it, or choose another name."
            ) from None
        snapshot.refresh()
        yield Job(request.name, snapshot, scratch, reporter)


@contextmanager
def recorded(folder: Folder, request: Request, reporter: Reporter) -> Iterator[Job]:
    """The driver's part of making a run: hold its name, list it, and then commit its results or its failure."""
    started = time.monotonic()
    with _job(folder, request, reporter) as job:
        runs.require_free(job.snapshot, request.name, is_ours=True)
        row, results = runs.new_row(request.name, request.model) | request.row(), job.results

        def ended(status: str, **more: object) -> runs.Run:
            results.note_versions()
            versions = json.dumps(results.versions)
            return row | {"status": status, "seconds": time.monotonic() - started, "versions": versions} | more

        try:
            with suppress(CatalogBusyError):  # The job need not wait: this is published with its results.
                commit(folder, Change(runs=[row]))
            job.snapshot.refresh()  # That commit may have migrated the warehouse.
            if cluster.IN_USE.get():
                delegation.pin(job)
            yield job
        except BaseException as error:
            interrupted = is_interruption(error)
            reason = "Stopped by the user." if interrupted else str(error) or type(error).__name__
            with suppress(OSError, WarehouseError):  # Then the next command records it as interrupted.
                commit(folder, Change(runs=[ended("interrupted" if interrupted else "failed", reason=reason)]))
            raise
        inputs = {"fingerprint": results.fingerprint, "dependencies": json.dumps(results.dependencies)}
        results.change.runs.append(ended("done", n_documents=results.n_documents, **inputs))
        commit(folder, results.change, job.workspace)
    reporter.note(f"Run {request.name}: {results.n_documents:,} documents in {time.monotonic() - started:.1f} s.")


def perform(request: Request, job: Job) -> None:
    """The work of a run, wherever it is done."""
    _select(job, request)
    if cluster.IN_USE.get() and request.task in registry.of_run(request.model).by_document:
        delegation.in_shares(job, partial(_apply_model, request))
    else:
        _apply_model(request, job)


def _apply_model(request: Request, job: Job) -> None:
    trained = [runs.finished(job.snapshot, request.trained_run)] if request.trained_run else []
    registry.of_run(request.model).function(request.task)(job, *trained, request.settings)


def _select(job: Job, request: Request) -> None:
    """Fix the job's inputs, and record them."""
    assert request.view is not None
    needs = ", ".join(columns := registry.of_run(request.model).needs)
    selection = f"SELECT DISTINCT {needs} FROM ({view_query(request.view, request.where)})"
    job.db.execute(f"CREATE TEMP TABLE {SELECTED} AS FROM query({literal(selection)})")
    job.db.execute(f"CREATE TEMP TABLE {DOCUMENTS} AS {documents_query(f'FROM {SELECTED}')}")
    if len(columns) > 1:
        job.depends_on(selection)
    job.results.n_documents = value(job.db, f"SELECT count(*) FROM {DOCUMENTS}")
    if request.species is not None:
        job.has_species_list = True
        job.db.execute(f"CREATE TEMP TABLE {REQUESTED} AS {RESOLVE_LIST}", [list(request.species)])
    elif not job.results.n_documents:
        cause = why_empty(job.db, request.view, request.where)
        raise EmptySubsetError(f"Cannot {request.task} on {request.view!r}: {cause}")
    if note := unused_rows(job.db, f"FROM {SELECTED}", DOCUMENTS):
        job.reporter.note(f"{request.view}: {note}")
    job.results.fingerprint = fingerprint(job.db, f"FROM {DOCUMENTS}")
    inputs = f"SELECT {literal(job.name)} AS run, doc_id, digest FROM {DOCUMENTS} ORDER BY doc_id"
    job.add(copy_part(job.db, job.workspace, "run_inputs", inputs))


def _evaluate(folder: Folder, request: Request, reporter: Reporter) -> None:
    """An evaluation replaces the one before it, and leaves what training measured."""
    with _job(folder, request, reporter) as job:
        job.tags = {"source": "evaluate"}
        job.results.change.drop.append(job.tags | {"owner": run_key(job.name)})
        run = runs.finished(job.snapshot, job.name)
        registry.of_run(request.model).function("evaluate")(job, run, request.settings)
        commit(folder, job.results.change, job.workspace)
