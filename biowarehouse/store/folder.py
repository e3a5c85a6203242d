"""Where things lie in a warehouse's folder, and the lock that writers share."""

import fcntl
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from biowarehouse.errors import WarehouseError


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.catalog = root / "warehouse.duckdb"
        self.wal = root / "warehouse.duckdb.wal"
        self.data = root / "data"
        self.models = root / "models"
        self.cache = root / "cache"
        self.work = root / ".work"
        self.staging = self.work / "staging"  # A folder for each job under way.
        self.draft = self.work / "draft.duckdb"  # The next catalog, during a commit.
        self.pending = self.work / "pending"  # Finished changes that the catalog does not list yet.
        self.retired = self.work / "retired"  # Replaced catalogs, which readers may still hold.
        self.stamp = self.work / "published"

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[None]:
        """Keep other writers out. Without `wait`, raise BlockingIOError if one is at work."""
        for path in (self.staging, self.pending, self.retired):
            path.mkdir(parents=True, exist_ok=True)
        with held(self.work, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB)):
            yield

    def rebuilding(self) -> AbstractContextManager[int]:
        """Wait for, and hold, the right to rebuild stored rows from a snapshot of them. Commits go on meanwhile."""
        return held(self.staging, fcntl.LOCK_EX)

    def require_unused(self) -> None:
        """A warehouse deletes what it does not list under data/ and models/, so those must be its own."""
        for path in (self.data, self.models, self.cache):
            if path.exists() and not self.catalog.exists():
                raise WarehouseError(
                    f"{self.root} has a {path.name} folder but no {self.catalog.name}. "
                    "Restore that file, or choose an empty folder for a new warehouse."
                )

    def trim_cache(self, keep: int) -> None:
        """Remove all but the most recently used caches. The caller holds the lock."""
        for path in sorted(self.cache.glob("*"), key=lambda path: -path.stat().st_mtime)[keep:]:
            if path.is_dir() and path == path.resolve() and not is_held(path, shared=True):
                # Moved first: a kill must not leave half a cache, which a job would take for a whole one.
                remove(path.rename(self.staging / secrets.token_hex(8)))

    def identity(self) -> tuple[int, ...]:
        """Changes whenever any client changes the catalog."""
        stats = []
        for path in (self.catalog, self.wal):
            with suppress(FileNotFoundError):
                stats.append(path.stat())
        return tuple(value for stat in stats for value in (stat.st_ino, stat.st_size, stat.st_mtime_ns))


@contextmanager
def held(path: Path, operation: int) -> Iterator[int]:
    """Hold a lock on a file or folder. The system lets go of it if the process dies."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, operation)
        yield descriptor
    finally:
        os.close(descriptor)


def is_held(path: Path, *, shared: bool = False) -> bool:
    """Whether someone has it to themselves; with `shared`, whether anyone has it at all, if only to ask this."""
    try:
        with held(path, (fcntl.LOCK_EX if shared else fcntl.LOCK_SH) | fcntl.LOCK_NB):
            return False
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there. A link is not followed."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Make a file's bytes, or a folder's names, survive a power cut."""
    with held(path, fcntl.LOCK_UN) as descriptor:
        os.fsync(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which then takes the place of `path` in one step."""
    if not path.parent.is_dir():
        raise WarehouseError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
