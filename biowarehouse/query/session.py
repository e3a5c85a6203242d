"""The connection that runs the user's SQL. Our own queries never use it, so nothing set here can affect them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from biowarehouse.progress import Reporter
from biowarehouse.query import statements
from biowarehouse.query.statements import Parameters, Relation
from biowarehouse.store.folder import Folder
from biowarehouse.store.snapshot import Snapshot

if TYPE_CHECKING:
    import pyarrow as pa


class Session:
    def __init__(self, folder: Folder, reporter: Reporter) -> None:
        self._snapshot, self._reporter = Snapshot(folder), reporter
        self._snapshot.release()  # Until the first query, outside clients may write.

    def sql(self, query: str, parameters: Parameters) -> Relation | None:
        return statements.execute(self._snapshot, query, parameters, self._reporter)

    def register(self, name: str, frame: object) -> None:
        self._snapshot.db.register(name, frame)

    def relation(self, table: "pa.Table") -> Relation:
        """Rows that we have computed, as a relation that the user can go on querying."""
        return self._snapshot.db.from_arrow(table)

    @contextmanager
    def released(self) -> Iterator[None]:
        """Let go of the catalog meanwhile, so that this reader does not keep retired files on disk."""
        self._snapshot.release()
        try:
            yield
        finally:
            self._snapshot.refresh()

    def interrupt(self) -> None:
        self._snapshot.db.interrupt()

    def close(self) -> None:
        self._snapshot.close()
