"""Keep a current catalog attached for the user's connection, without touching that connection."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from biowarehouse.store.connection import attach, configure, value
from biowarehouse.store.folder import Folder, remove
from biowarehouse.store.quoting import literal
from biowarehouse.store.snapshot import Snapshot


class Attachment(Snapshot):
    """Two connections to one DuckDB instance, which share its attached databases and nothing else.

    `db` swaps the catalog, and `user` finds each new one under the same name. So the user's search path, variables,
    temporary objects and prepared statements are never saved or restored: nothing disturbs them.
    """

    def __init__(self, folder: Folder) -> None:
        self.swaps = 0  # How many times a catalog has been attached. What is cached about one is keyed by this.
        self._attached = folder.catalog
        self._scratch = Path(tempfile.gettempdir(), f"biowarehouse-{secrets.token_hex(8)}")
        self._idle = "memory"
        super().__init__(folder)
        # A connection cannot detach the database that it uses, so it needs another to switch to. A hidden one
        # replaces `memory`, which leaves that name to the user.
        self.db.execute("ATTACH ':memory:' AS biowarehouse_idle (HIDDEN true); DETACH memory")
        self._idle = "biowarehouse_idle"
        # As with any database, `SET enable_external_access = false` leaves its own files within reach.
        self.db.execute(f"SET allowed_directories = [{literal(folder.root)}, {literal(self._scratch)}]")
        self.user = configure(self.db.cursor(), self.root)
        self.user.execute("USE warehouse")

    def share_root(self) -> None:
        """Tell the user's connection where the views find their parts."""
        for variable in ("biowarehouse_root", "root"):  # The second is set only while an older release's views serve.
            if root := value(self.db, f"SELECT system.main.getvariable('{variable}')"):
                self.user.execute(f"SET VARIABLE {variable} = {literal(root)}")

    @contextmanager
    def private_copy(self) -> Iterator[tuple[Path, Path]]:
        """Attach a writable copy of the current catalog. Yields a copy that stays as it is, and the writable one.

        The snapshot stays held, so the parts that the copies list stay on disk. Do not refresh meanwhile.
        """
        base, copy = self._scratch / "base.duckdb", self._scratch / "private.duckdb"
        try:
            while True:
                identity = self.folder.identity()
                self.refresh()
                remove(self._scratch)
                self._scratch.mkdir(mode=0o700)
                _copy(self._attached, base)
                if self._attached != self.folder.catalog or identity == self.folder.identity():
                    break
            _copy(base, copy)
            self._detach_catalog()
            self._attach_catalog(copy, "READ_WRITE")
            self.db.execute("CHECKPOINT warehouse")
            yield base, copy
        finally:
            self.release()
            remove(self._scratch)

    def finish_copy(self) -> None:
        """Checkpoint and detach the private copy, so that another connection can read it."""
        self.db.execute("CHECKPOINT warehouse")
        self._detach_catalog()

    def close(self) -> None:
        super().close()
        remove(self._scratch)

    def _attach_catalog(self, path: Path, options: str = "READ_ONLY") -> None:
        self.swaps += 1
        attach(self.db, path, options)
        self._attached = path

    def _detach_catalog(self) -> None:
        self.db.execute(f"USE {self._idle}.main; DETACH DATABASE IF EXISTS warehouse")


def log_of(catalog: Path) -> Path:
    return catalog.with_name(f"{catalog.name}.wal")


def _copy(catalog: Path, target: Path) -> None:
    shutil.copyfile(catalog, target)
    if log_of(catalog).exists():
        shutil.copyfile(log_of(catalog), log_of(target))
