"""The Python API. Each command of the command line is a method of the same name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import PathLike, environ
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from biowarehouse.errors import CatalogError, WarehouseError
from biowarehouse.jobs import removal, subsets
from biowarehouse.jobs.cluster import Cluster, using
from biowarehouse.jobs.status import Status, status
from biowarehouse.progress import Reporter
from biowarehouse.query.session import Session
from biowarehouse.query.statements import Parameters, Relation
from biowarehouse.store import compact, names
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import value
from biowarehouse.store.folder import Folder
from biowarehouse.store.snapshot import Snapshot

if TYPE_CHECKING:
    from collections.abc import Callable

    from gensim.models import KeyedVectors

    from biowarehouse.fetch.transfer import FetchReport
    from biowarehouse.ingest.report import IngestReport
    from biowarehouse.jobs.requests import Queue
    from biowarehouse.studies.plan import Plan

StrPath = str | PathLike[str]

_BYTES_FOR_WORKERS = 1 << 21  # Less than this is done before a second process could start.


class RunName(str):
    """A run's name. A notebook shows the run's settings and figures in its place."""

    folder: Folder

    def _repr_html_(self) -> str:
        from biowarehouse.report.notebook import run_html

        with Snapshot(self.folder) as snapshot:
            return run_html(snapshot, str(self))


class Warehouse:
    """A folder of literature, runs and your own SQL objects. Use one object from one thread at a time.

    `path` defaults to the BIOWAREHOUSE environment variable, then to ./warehouse. `cluster` is the address of a
    dask scheduler whose workers share that folder. Methods that need Arrow, numba or other heavy libraries
    import them when called, so that opening and querying stay quick.
    """

    def __init__(
        self, path: StrPath | None = None, *, create: bool = True, progress: bool = True, cluster: str | None = None
    ) -> None:
        self.path = Path(path or environ.get("BIOWAREHOUSE") or "warehouse").expanduser().resolve()
        self._folder, self._reporter = Folder(self.path), Reporter(progress)
        self._cluster = Cluster(cluster, self._folder.catalog, self._reporter.note) if cluster else None
        if "\\" in str(self.path) or ("?" in str(self.path) and not self._folder.catalog.exists()):
            raise WarehouseError(f"DuckDB cannot keep a catalog at {self.path}. Choose a path without ? or \\.")
        if not self._folder.catalog.exists() and not self._folder.has_stored_files():
            if not create:
                raise WarehouseError(
                    f"There is no warehouse at {self.path}. Ingest something, or name another with -w."
                )
            self._folder.require_catalog_or_unused()
            commit(self._folder)
        self._opened: Session | None = None
        with suppress(CatalogError):  # Each method raises it again, but for `check`, which can repair it.
            self._opened = Session(self._folder, self._reporter)
        self._reading: Snapshot | None = None

    def sql(self, query: str, parameters: Parameters = None) -> Relation:
        """Run SQL, with `?` or `$name` parameters, and return the last statement's rows as a DuckDB relation.

        Statements that write are committed. `train`, `predict` and `evaluate` run before this returns.
        As in DuckDB, a statement without rows gives None.
        """
        with using(self._cluster):
            return self._session.sql(query, parameters)  # type: ignore[return-value]

    def register(self, name: str, frame: object) -> None:
        """Let this object's queries select from a pandas, Polars or Arrow table. Nothing is stored."""
        self._session.register(name, frame)

    def ingest(
        self,
        paths: StrPath | Iterable[StrPath],
        kind: str | None = None,
        options: Mapping[str, str] | None = None,
        *,
        name: str | None = None,
        workers: int | None = None,
        **more: str,
    ) -> IngestReport:
        """Load files, folders and archives. `kind` is recognised from content unless it is given.

        If anything cannot be read, the rest is loaded and IngestError is raised.
        """
        from biowarehouse.ingest.inputs import find_inputs
        from biowarehouse.jobs.workers import Workers

        inputs = find_inputs(map(Path, [paths] if isinstance(paths, str | PathLike) else paths), self.path)
        count = workers or (0 if sum(found.size for found in inputs) > _BYTES_FOR_WORKERS else 1)  # 0 is every core.
        name = name and names.require_valid(name)
        with (
            using(self._cluster),
            Workers(count, preload="biowarehouse.ingest.tasks") as pool,
            self._reporter.bar("Ingesting") as progress,
        ):
            from biowarehouse.ingest.pipeline import ingest  # While the workers start.
            from biowarehouse.ingest.report import IngestError

            report = ingest(self._folder, inputs, kind, name, {**(options or {}), **more}, pool, progress)
        if report.failures:
            raise IngestError(report)
        return report

    def fetch(self, source: str, **options: Any) -> FetchReport:
        """Download a source, verify it and ingest it. The options are the command's, as in `mesh=["Biofilms"]`.

        If anything cannot be downloaded or read, the rest is loaded and IngestError is raised.
        """
        from biowarehouse.fetch.runner import fetch

        return fetch(source, self._folder, self.ingest, self._reporter, **options)

    def subset(
        self,
        name: str,
        *,
        mesh: str | Sequence[str] = (),
        sql: str | None = None,
        major: bool = False,
        sample: int | None = None,
        seed: int = 1,
    ) -> int:
        """Create a corpus as a view, and return how many documents it has now.

        `mesh` takes names, entry terms, identifiers or tree numbers; descendants are included.
        """
        terms = [mesh] if isinstance(mesh, str) else mesh
        if sql:
            self._session.require_stored(sql)
        with self._snapshot() as snapshot:
            return subsets.create(snapshot, name, terms, sql, major, sample, seed, self._reporter)

    def train(
        self,
        view: str,
        model: str = "word2vec",
        settings: Mapping[str, object] | None = None,
        *,
        where: str | None = None,
        name: str | None = None,
        **more: object,
    ) -> str:
        """Train a model on a view, and return the run's name. Settings may also be keyword arguments.

        Without `name`, the run is named after the request, and one that is done and not stale serves again.
        """
        return self._job(lambda queue: queue.train(view, model, where, name, {**(settings or {}), **more}))

    def predict(
        self,
        run: str,
        view: str | None = None,
        *,
        where: str | None = None,
        species: StrPath | Iterable[str | int] | None = None,
        name: str | None = None,
    ) -> str:
        """Apply a trained run to a view, and return the new run's name.

        `species` is a list of names or tax ids, or a file of them; each gets an answer, with or without text.
        """
        listed = None
        if species is not None:
            from biowarehouse.formats.species_lists import given_species

            listed = tuple(given_species(species, self._reporter.note))
        return self._job(lambda queue: queue.predict(run, view, where, name, {}, listed))

    def evaluate(self, run: str, settings: Mapping[str, object] | None = None, **more: object) -> Relation:
        """Measure a run, store the figures in `metrics`, and return them."""
        name = self._job(lambda queue: queue.evaluate(run, {**(settings or {}), **more}))
        overall = "run = ? AND fold IS NULL AND epoch IS NULL"
        figures = f"SELECT run, subject, metric, value FROM metrics WHERE {overall} ORDER BY ALL"
        with self._snapshot() as snapshot:
            return self._session.relation(snapshot.db.sql(figures, params=[name]).to_arrow_table())

    def compare(self, baseline: str, *runs: str, metric: str | None = None) -> Relation:
        """Test each run against the baseline, paired by trait, word group or document."""
        from biowarehouse.studies.comparison import compare

        with self._snapshot() as snapshot:
            return self._session.relation(compare(snapshot, baseline, runs, metric))

    def study(
        self, name: StrPath, values: Mapping[str, object] | None = None, *, quick: bool = False, **more: object
    ) -> list[str]:
        """Run a shipped study or a TOML file, reusing the runs that exist. Returns the views of its results.

        `values`, or keyword arguments, replace those of its grid.
        """
        from biowarehouse.studies.study import run_study

        with using(self._cluster):
            return run_study(self._folder, str(name), quick, {**(values or {}), **more}, self._reporter)

    def plan(
        self, name: StrPath, values: Mapping[str, object] | None = None, *, quick: bool = False, **more: object
    ) -> Plan:
        """What `study` would run, and its estimated `seconds`."""
        from biowarehouse.studies.plan import make_plan

        with using(self._cluster), self._snapshot() as snapshot:
            return make_plan(snapshot, str(name), quick, {**(values or {}), **more})

    def export(self, runs: str | Sequence[str], output: StrPath, *, format: str | None = None) -> None:
        """Write runs, or sets of annotations, to a file, in the format that its suffix implies unless one is named."""
        from biowarehouse.jobs.export import export

        listed = [runs] if isinstance(runs, str) else runs
        with self._snapshot() as snapshot:
            for note in export(snapshot, listed, self.require_outside(output), format):
                self._reporter.note(note)

    def report(self, output: StrPath = "report.html") -> Path:
        """Write one HTML file that shows the corpus, the runs and the studies, and opens offline."""
        from biowarehouse.report.page import write_report

        with self._snapshot() as snapshot:
            write_report(snapshot, path := self.require_outside(output))
        return path

    def keyed_vectors(self, run: str) -> KeyedVectors:
        """A run's word vectors, for gensim. The keys are its terms."""
        from biowarehouse.jobs.vectors import StoredVectors

        with self._snapshot() as snapshot:
            return StoredVectors(snapshot, run).keyed_vectors()

    @staticmethod
    def models() -> list[dict[str, str]]:
        """Each setting of each model, with its default and meaning."""
        from biowarehouse.jobs.registry import describe

        return describe()

    def status(self) -> Status:
        """Sizes, MeSH coverage, corpora and runs."""
        with self._snapshot() as snapshot:
            return status(snapshot)

    def check(self, *, repair: bool = False) -> list[str]:
        """Verify the catalog and every stored file. Describes each problem, and what a repair would remove.

        `repair` brings back a lost catalog, and takes damaged files out of use, with the runs and documents that need
        them, so that those can be made again. It deletes nothing: the files are kept under damaged/.
        """
        from biowarehouse.upkeep.checkup import checkup

        return checkup(self._folder, self._reporter, repair=repair)

    def compact(self) -> None:
        """Merge small parts, and free the space of replaced records, dropped runs and caches."""
        with self._session.released():
            compact.compact(self._folder)

    def drop(self, name: str) -> str:
        """Remove a run, view, table or set. Returns what it was, such as run:micro."""
        with self._session.released(), self._snapshot() as snapshot:
            return removal.drop(snapshot, name)

    def demo(self) -> list[str]:
        """Load a small invented sample, train on it, and return some queries worth trying."""
        from tempfile import TemporaryDirectory

        from biowarehouse.demo import sample, tour

        with self._snapshot() as snapshot:
            has_real_data = value(snapshot.db, "FROM ingest_log WHERE NOT contains(path, 'biowarehouse-demo-')")
            has_sample = value(snapshot.db, "FROM species_texts")
        if has_real_data:
            raise WarehouseError(f"{self.path} holds real data, which the demo's must not join. Name an empty folder.")
        if not has_sample:
            with TemporaryDirectory(prefix="biowarehouse-demo-") as folder:
                sample.write_sample(Path(folder))
                self._reporter.note(str(self.ingest(folder)))
        done = {run["run"] for run in self.status().runs if run["status"] == "done"}
        for name, method, arguments in tour.RUNS:
            if name not in done:
                getattr(self, method)(name=name, **arguments)
                if name in tour.EVALUATED:
                    self.evaluate(name)
        return list(tour.QUERIES)

    def require_outside(self, output: StrPath) -> Path:
        """The absolute path of an output file, unless writing it would harm a warehouse, a database or a workbook."""
        from biowarehouse.jobs.outputs import require_safe

        return require_safe(Path(output))

    def interrupt(self) -> None:
        """Stop the query that is running. This alone may be called from another thread."""
        if self._opened:
            self._opened.interrupt()
        if snapshot := self._reading:
            snapshot.db.interrupt()

    def close(self) -> None:
        if self._cluster:
            self._cluster.close()
        if self._opened:
            self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Warehouse({str(self.path)!r})"

    def _repr_html_(self) -> str:
        from biowarehouse.report.notebook import warehouse_html

        with self._snapshot() as snapshot:
            return warehouse_html(snapshot)

    @property
    def _session(self) -> Session:
        self._opened = self._opened or Session(self._folder, self._reporter)
        return self._opened

    @contextmanager
    def _snapshot(self) -> Iterator[Snapshot]:
        """A connection for our own queries, apart from the user's."""
        with Snapshot(self._folder) as self._reading:
            try:
                yield self._reading
            finally:
                self._reading = None

    def _job(self, ask: Callable[[Queue], str]) -> str:
        from biowarehouse.jobs.requests import Queue
        from biowarehouse.jobs.runner import run_all

        with self._snapshot() as snapshot:
            name = RunName(ask(queue := Queue(snapshot)))
        if queue.reused:
            self._reporter.note(f"Run {name} is the same and up to date. Give a name to make another.")
        with using(self._cluster):
            run_all(self._folder, queue.requests, self._reporter)
        name.folder = self._folder
        return name
