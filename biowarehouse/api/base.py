"""What every group of methods shares: the folder, the user's connection, and connections of our own."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike, environ
from pathlib import Path

from biowarehouse.errors import CatalogError, WarehouseError
from biowarehouse.parallel.cluster import Cluster
from biowarehouse.parallel.executor import Executor
from biowarehouse.progress import Reporter
from biowarehouse.query.search.function import supply_search
from biowarehouse.query.session import Session
from biowarehouse.query.stemmer import supply_stemmer
from biowarehouse.runs.context import Context
from biowarehouse.runs.model import Model
from biowarehouse.runs.staleness import mark_stale
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import Connection, value
from biowarehouse.store.folder import Folder, Published
from biowarehouse.store.snapshot import Snapshot

StrPath = str | PathLike[str]


class OpenWarehouse:
    """A method that needs a heavy library, such as Arrow, imports it when called, so that queries start quickly."""

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        create: bool = True,
        progress: bool = True,
        cluster: str | None = None,
        lazy: bool = False,
    ) -> None:
        self.path = Path(path or environ.get("BIOWAREHOUSE") or "warehouse").expanduser().resolve()
        self._folder, self._reporter = Folder(self.path, _review), Reporter(progress)
        executor = Executor(Cluster(cluster, self._folder.catalog, self._reporter.note) if cluster else None)
        self._context = Context(self._folder, self._reporter, _find_model, _supply_built_ins, executor)
        if "\\" in str(self.path) or ("?" in str(self.path) and not self._folder.catalog.exists()):
            raise WarehouseError(f"DuckDB cannot keep a catalog at {self.path}. Choose a path without ? or \\.")
        if not self._folder.catalog.exists() and not self._folder.has_stored_files():
            if not create:
                raise WarehouseError(
                    f"There is no warehouse at {self.path}. Ingest something, or name another with -w."
                )
            self._folder.require_catalog_or_unused()
            commit(self._folder)
        self._reading: Snapshot | None = None
        self._opened: Session | None = None
        if not lazy:
            with suppress(CatalogError):  # Each method raises it again, but for `check`, which can repair it.
                self._session.release()

    @property
    def _session(self) -> Session:
        self._opened = self._opened or Session(self._context)
        return self._opened

    @contextmanager
    def _snapshot(self, *, with_functions: bool = True) -> Iterator[Snapshot]:
        """A connection for our own queries, apart from the user's."""
        with self._context.snapshot() if with_functions else Snapshot(self._folder) as self._reading:
            try:
                yield self._reading
            finally:
                self._reading = None


def _review(db: Connection, published: Published) -> None:
    """A run's view may call our own functions, which the commit's connection must then answer as every other does."""
    root = Path(value(db, "SELECT getvariable('biowarehouse_root')"))

    def prepare() -> None:
        supply_search(db, lambda: root)
        supply_stemmer(db)

    mark_stale(db, published, prepare)


def _supply_built_ins(snapshot: Snapshot, reporter: Reporter) -> None:
    supply_search(snapshot.db, lambda: snapshot.root, reporter.note)
    supply_stemmer(snapshot.db)


def _find_model(name: str) -> Model:
    from biowarehouse.models.registry import find_model  # A plain query need not load the models' settings.

    return find_model(name)
