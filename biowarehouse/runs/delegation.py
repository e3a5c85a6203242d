"""Run a job, or a share of its documents, on a cluster's worker. The worker writes files; only the driver commits."""

import pickle
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

from biowarehouse import sql_files
from biowarehouse.errors import WarehouseError
from biowarehouse.parallel.executor import Executor
from biowarehouse.parallel.pickling import pickle_with_modules
from biowarehouse.progress import Reporter
from biowarehouse.runs.context import Context
from biowarehouse.runs.job import DOCUMENTS, Job, Results
from biowarehouse.runs.requests import Request
from biowarehouse.store.connection import attach, column, detach, value
from biowarehouse.store.folder import Folder
from biowarehouse.store.quoting import file_literal, literal
from biowarehouse.store.snapshot import Snapshot

Work = Callable[[Job], None]

_MAX_WORDS_PER_SHARE = 50_000_000


class _Pinned(Snapshot):
    """Reads the driver's copy of the catalog, whose parts stay on disk because the driver holds them."""

    def __init__(self, folder: Folder, copy: Path) -> None:
        self._copy = copy
        super().__init__(folder)

    def refresh(self) -> None:
        detach(self.db)
        attach(self.db, self._copy)


def pin(job: Job) -> None:
    """Bring the job's snapshot up to date, and leave a copy of its catalog for workers."""
    folder = job.snapshot.folder
    with folder.locked():
        job.snapshot.release()
        folder.copy_catalog(job.workspace)
        job.snapshot.refresh()


@dataclass(frozen=True)
class Delegated:
    """A worker's results, and the folder that has their files."""

    workspace: Path
    results: Results

    def join(self, job: Job) -> None:
        """Move the files into the driver's workspace, and add the results to the job's."""
        for part in self.results.change.parts:
            name = Path(part.path).name
            (self.workspace / name).rename(job.workspace / name)
        if (self.workspace / "model").exists() and not (job.workspace / "model").exists():
            (self.workspace / "model").rename(job.workspace / "model")
        job.results.include(self.results)


def task(job: Job, work: Work) -> Callable[[], Delegated]:
    """`work`, for a job that has been pinned, as a task for `Workers`."""
    on_worker = replace(job.context, reporter=Reporter(False), executor=Executor())
    model = job.request.model
    user_code = [getattr(model, declared.name) for declared in fields(model)]
    call = partial(_perform, on_worker, job.request, job.workspace, work)
    return partial(_unpickle_and_call, pickle_with_modules(call, filter(callable, user_code)))


def _unpickle_and_call(call: bytes) -> Delegated:
    try:
        loaded = pickle.loads(call)
    except ImportError as error:
        raise WarehouseError(f"A worker cannot load the model: {error}. Install that on every worker.") from error
    return loaded()


def _perform(context: Context, request: Request, workspace: Path, work: Work) -> Delegated:
    attempt = Path(tempfile.mkdtemp(dir=workspace))  # A killed worker's attempt may have left anything.
    with context.with_functions(_Pinned(context.folder, workspace / context.folder.catalog.name)) as snapshot:
        work(job := Job(request, context, snapshot, attempt))
        job.results.note_versions()
        return Delegated(attempt, job.results)


def in_shares(job: Job, work: Work) -> None:
    """Divide the job's documents into shares of equal size, and run `work` on each in a worker."""
    listed, words = job.workspace / "shares.parquet", value(job.db, f"SELECT sum(n_words + 1) FROM {DOCUMENTS}")
    with job.executor.workers(0) as workers, job.reporter.bar(job.name) as progress:
        size = min(_MAX_WORDS_PER_SHARE, -(-words // workers.count))
        job.db.execute(f"COPY ({sql_files.load(__file__, 'shares')}) TO {literal(listed)}", {"words_per_share": size})
        source = f"FROM read_parquet({file_literal(listed)}, hive_partitioning = false)"
        shares = column(job.db, f"SELECT DISTINCT share {source} ORDER BY 1")
        queries = [f"SELECT * EXCLUDE (share) {source} WHERE share = {number}" for number in shares]
        for done in workers.run([task(job, partial(_on_share, query, work)) for query in queries], progress):
            done.join(job)


def _on_share(query: str, work: Work, job: Job) -> None:
    job.db.execute(f"CREATE TEMP TABLE {DOCUMENTS} AS {query}")
    work(job)
