"""Carry out requests. A run's results appear in one commit, or not at all."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from biowarehouse.errors import CatalogBusyError, EmptySubsetError, SettingError, WarehouseError, is_interruption
from biowarehouse.jobs import registry, runs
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
            (_evaluate if request.task == "evaluate" else _make_run)(folder, request, reporter)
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


def _make_run(folder: Folder, request: Request, reporter: Reporter) -> None:
    started = time.monotonic()
    with _job(folder, request, reporter) as job:
        runs.require_free(job.snapshot, request.name, is_ours=True)
        row = runs.new_row(request.name, request.model) | request.row()

        def ended(status: str, **more: object) -> runs.Run:
            return row | {"status": status, "seconds": time.monotonic() - started, "versions": runs.versions()} | more

        try:
            with suppress(CatalogBusyError):  # The job need not wait: this is published with its results.
                commit(folder, Change(runs=[row]))
            n_documents = _select(job, request)
            trained = [runs.finished(job.snapshot, request.trained_run)] if request.trained_run else []
            registry.of_run(request.model).function(request.task)(job, *trained, request.settings)
        except BaseException as error:
            interrupted = is_interruption(error)
            reason = "Stopped by the user." if interrupted else str(error) or type(error).__name__
            with suppress(OSError, WarehouseError):  # Then the next command records it as interrupted.
                commit(folder, Change(runs=[ended("interrupted" if interrupted else "failed", reason=reason)]))
            raise
        inputs = {"fingerprint": job.fingerprint, "dependencies": json.dumps(job.dependencies)}
        job.change.runs.append(ended("done", n_documents=n_documents, **inputs))
        commit(folder, job.change, job.workspace)
    reporter.note(f"Run {request.name}: {n_documents:,} documents in {time.monotonic() - started:.1f} s.")


def _select(job: Job, request: Request) -> int:
    """Fix the job's inputs, and record them. Returns how many documents they are."""
    assert request.view is not None
    needs = ", ".join(columns := registry.of_run(request.model).needs)
    selection = f"SELECT DISTINCT {needs} FROM ({view_query(request.view, request.where)})"
    job.db.execute(f"CREATE TEMP TABLE {SELECTED} AS FROM query({literal(selection)})")
    job.db.execute(f"CREATE TEMP TABLE {DOCUMENTS} AS {documents_query(f'FROM {SELECTED}')}")
    if len(columns) > 1:
        job.depends_on(selection)
    n_documents = value(job.db, f"SELECT count(*) FROM {DOCUMENTS}")
    if request.species is not None:
        job.has_species_list = True
        job.db.execute(f"CREATE TEMP TABLE {REQUESTED} AS {RESOLVE_LIST}", [list(request.species)])
    elif not n_documents:
        cause = why_empty(job.db, request.view, request.where)
        raise EmptySubsetError(f"Cannot {request.task} on {request.view!r}: {cause}")
    job.fingerprint = fingerprint(job.db, f"FROM {DOCUMENTS}")
    inputs = f"SELECT {literal(job.name)} AS run, doc_id, digest FROM {DOCUMENTS} ORDER BY doc_id"
    job.add(copy_part(job.db, job.workspace, "run_inputs", inputs))
    return n_documents


def _evaluate(folder: Folder, request: Request, reporter: Reporter) -> None:
    """An evaluation replaces the one before it, and leaves what training measured."""
    with _job(folder, request, reporter) as job:
        job.tags = {"source": "evaluate"}
        job.change.drop.append(job.tags | {"owner": run_key(job.name)})
        registry.of_run(request.model).function("evaluate")(
            job, runs.finished(job.snapshot, job.name), request.settings
        )
        commit(folder, job.change, job.workspace)
