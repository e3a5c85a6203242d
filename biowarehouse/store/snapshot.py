"""A connection that reads one state of the catalog, and moves to a newer one when asked."""

import fcntl
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self, TypeVar

import duckdb

from biowarehouse.errors import CatalogBusyError, CatalogError, WarehouseError
from biowarehouse.store import definitions
from biowarehouse.store.changes import run_key
from biowarehouse.store.commit import catch_up, commit, is_stamped
from biowarehouse.store.connection import attach, connect, detach, reading_catalog, require_known_format, rows
from biowarehouse.store.folder import Folder, held
from biowarehouse.store.format import FORMAT_VERSION
from biowarehouse.store.inventory import Inventory
from biowarehouse.store.parts import MODELS, Part
from biowarehouse.store.quoting import literal
from biowarehouse.store.spare import require_fit
from biowarehouse.store.stand_in import upgraded_stand_in

T = TypeVar("T")


class Snapshot:
    """While it is open, the parts that its catalog lists stay on disk."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.db = connect(folder.root)
        self._identity: tuple[int, ...] | None = None
        self._holding = ExitStack()
        self._stand_in: tempfile.TemporaryDirectory[str] | None = None
        try:
            self.refresh()
        except BaseException:
            self.close()
            raise

    @property
    def root(self) -> Path:
        """The folder that the catalog's paths start from."""
        return Path(self._stand_in.name).resolve() if self._stand_in else self.folder.root

    def refresh(self) -> None:
        if has_changed := self._identity is None or self._identity != self.folder.identity():
            self._attach()  # First, so that a format from a newer release is refused before anything is written.
            if self.folder.wal.exists():
                self.release()
        catch_up(self.folder, self.db if self._identity else None)
        while self._identity != self.folder.identity() and self._attach():
            pass
        if has_changed and not definitions.are_installed(self.db):
            self._attach_stand_in()

    def parts(self, table: str | None = None) -> list[Part]:
        listed = (Part(*row) for row in rows(self.db, "FROM warehouse.meta.parts ORDER BY rowid"))
        return [part for part in listed if table in (None, part.table_name)]

    def model_folder(self, run: str) -> Path:
        """Where a run's saved model lies."""
        files = [part for part in self.parts(MODELS) if part.owner == run_key(run)]
        if not files or not all(file.is_whole(self.folder.root) for file in files):
            raise WarehouseError(f"The saved model of run {run!r} is missing or damaged. Run `check`.")
        if files[0].format < FORMAT_VERSION:
            raise WarehouseError(
                f"The saved model of run {run!r} cannot be upgraded while the warehouse cannot be written."
            )
        return self.folder.root / str(files[0].source)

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
        folder.require_catalog_or_unused()
        # DuckDB's own lock is lost whenever this process closes any descriptor of the file. This one is not.
        self._holding.enter_context(held(folder.catalog, fcntl.LOCK_SH))
        try:
            if direct := not folder.wal.exists():
                self._attach_catalog(folder.catalog)
        except CatalogBusyError:
            direct = False
        if not direct:  # Another client is writing, or died while it was.
            scratch = Path(self._holding.enter_context(tempfile.TemporaryDirectory()))
            folder.copy_catalog(scratch)
            self._attach_catalog(scratch / folder.catalog.name)
        require_known_format(self.db, folder.catalog)
        if not is_stamped(folder):
            try:
                with reading_catalog(folder.catalog):
                    require_fit(folder, Inventory.of(self.db))
            except CatalogError:
                if identity == folder.identity():  # Otherwise a commit has come between.
                    raise
        self._identity = identity
        return direct

    def _attach_stand_in(self) -> None:
        """Read an upgraded temporary copy. The real catalog stays locked, so the parts that it links to stay too."""
        try:
            self._stand_in = upgraded_stand_in(self.folder.root, self.folder.review, self.folder.identity())
        except (duckdb.IOException, duckdb.InvalidInputException):
            # A part is damaged. Until `check --repair`, the older views serve, which find their parts by this name.
            self.db.execute(f"SET VARIABLE root = {literal(self.root)}")
            return
        self._detach_catalog()
        self._attach_catalog(Folder(self.root).catalog)
        self._point_views()

    def _point_views(self) -> None:
        self.db.execute(f"SET VARIABLE biowarehouse_root = {literal(self.root)}")

    def _attach_catalog(self, path: Path, options: str = "READ_ONLY") -> None:
        attach(self.db, path, options)

    def _detach_catalog(self) -> None:
        detach(self.db)

    def release(self) -> None:
        """Let go of the catalog until the next `refresh`."""
        self._identity = None
        self._detach_catalog()
        if self._stand_in:
            self._stand_in = None
            self._point_views()
        self._holding.close()

    def close(self) -> None:
        self.db.close()
        self._holding.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
