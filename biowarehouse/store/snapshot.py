"""A connection that reads one state of the catalog, and moves to a newer one when asked."""

import fcntl
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self, TypeVar

import duckdb

from biowarehouse.errors import CatalogBusyError
from biowarehouse.store.commit import catch_up, commit
from biowarehouse.store.connection import attach, connect, detach, require_known_format, rows
from biowarehouse.store.folder import Folder, held
from biowarehouse.store.parts import Part

T = TypeVar("T")


class Snapshot:
    """While it is open, the parts that its catalog lists stay on disk."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.db = connect(folder.root)
        self._identity: tuple[int, ...] | None = None
        self._holding = ExitStack()
        try:
            self.refresh()
        except BaseException:
            self.close()
            raise

    def refresh(self) -> None:
        if self._identity is None or self._identity != self.folder.identity():
            self._attach()  # First, so that a format from a newer release is refused before anything is written.
            if self.folder.wal.exists():
                self.release()
        catch_up(self.folder, self.db if self._identity else None)
        while self._identity != self.folder.identity() and self._attach():
            pass

    def parts(self, table: str | None = None) -> list[Part]:
        listed = (Part(*row) for row in rows(self.db, "FROM meta.parts ORDER BY rowid"))
        return [part for part in listed if table in (None, part.table_name)]

    def edit(self, statements: Callable[[], T]) -> T:
        """Run statements that write to the catalog, as one commit."""
        results = []

        def on_copy(draft: Path) -> None:
            self._attach_catalog(draft, "READ_WRITE")
            try:
                results.append(statements())
                self.db.execute("CHECKPOINT warehouse")
            finally:
                with suppress(duckdb.TransactionException):
                    self.db.rollback()
                self._detach_catalog()

        self.release()
        try:
            commit(self.folder, edit=on_copy)
        finally:
            self.refresh()
        return results[0]

    def _attach(self) -> bool:
        """Attach the catalog as it now stands. Returns whether it is the file itself, not a copy."""
        self.release()
        folder, identity = self.folder, self.folder.identity()
        # DuckDB's own lock is lost whenever this process closes any descriptor of the file. This one is not.
        self._holding.enter_context(held(folder.catalog, fcntl.LOCK_SH))
        try:
            if direct := not folder.wal.exists():
                self._attach_catalog(folder.catalog)
        except CatalogBusyError:
            direct = False
        if not direct:  # Another client is writing, or died while it was.
            scratch = Path(self._holding.enter_context(tempfile.TemporaryDirectory()))
            for file in (folder.catalog, folder.wal):
                if file.exists():
                    shutil.copyfile(file, scratch / file.name)
            self._attach_catalog(scratch / folder.catalog.name)
        require_known_format(self.db, folder.catalog)
        self._identity = identity
        return direct

    def _attach_catalog(self, path: Path, options: str = "READ_ONLY") -> None:
        attach(self.db, path, options)

    def _detach_catalog(self) -> None:
        detach(self.db)

    def release(self) -> None:
        """Let go of the catalog until the next `refresh`."""
        self._identity = None
        self._detach_catalog()
        self._holding.close()

    def close(self) -> None:
        self.db.close()
        self._holding.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
