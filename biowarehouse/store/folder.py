"""Where things lie in a warehouse's folder, and the lock that writers share."""

import fcntl
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from biowarehouse.errors import CatalogError, WarehouseError

_PART_NAME = "[0-9a-f]" * 16 + ".parquet"
_CACHE_NAME = re.compile(r"(training-)?[0-9a-f]{16}")


@dataclass(frozen=True)
class Published:
    """What a commit changes."""

    tables: set[str]  # The stored tables whose rows may have changed.
    runs: set[str]  # The runs that it adds.
    overtaken_runs: set[str]  # Those of them during which another change was committed.
    is_edited: bool  # Whether a user's statement is part of it. The catalog `original` is then as it was before.
    has_unknown_changes: bool  # Whether another client, a move or an upgrade has come since the last commit.


Review = Callable[[Any, Published], None]
"""Given a connection to the next catalog, just before that takes the place of the current one."""


class Folder:
    def __init__(self, root: Path, review: Review | None = None, *, is_stand_in: bool = False) -> None:
        self.root, self.review, self.is_stand_in = root, review, is_stand_in
        self.catalog = root / "warehouse.duckdb"
        self.wal = root / "warehouse.duckdb.wal"
        self.data = root / "data"
        self.spare = self.data / "catalog.spare"  # A copy of the catalog, as the last commit left it.
        self.damaged = root / "damaged"  # What repairs have set aside.
        self.models = root / "models"
        self.cache = root / "cache"
        self.work = root / ".work"
        self.staging = self.work / "staging"  # A folder for each job under way.
        self.draft = self.work / "draft.duckdb"  # The next catalog, during a commit.
        self.spare_draft = self.work / "draft.duckdb.spare"
        self.arriving = self.work / "arriving"  # Lists of the files moved in since the last commit.
        self.pending = self.work / "pending"  # Finished changes that the catalog does not list yet.
        self.retired = self.work / "retired"  # Replaced catalogs, which readers may still hold.
        self.stamp = self.work / "published"

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[None]:
        """Keep other writers out. Without `wait`, raise BlockingIOError if one is at work."""
        if self.root.exists() and not os.access(self.root, os.W_OK):
            raise WarehouseError(f"{self.root} is read-only, so it can only be queried. Work on a copy of it.")
        for path in (self.staging, self.arriving, self.pending, self.retired):
            path.mkdir(parents=True, exist_ok=True)
        with held(self.work, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB)):
            yield

    def rebuilding(self) -> AbstractContextManager[int]:
        """A lock for jobs that read stored rows and then replace them, one at a time. It does not block commits."""
        return held(self.staging, fcntl.LOCK_EX)

    def own_paths(self) -> tuple[Path, ...]:
        return self.catalog, self.wal, self.data, self.models, self.cache, self.work, self.damaged

    def copy_catalog(self, target: Path) -> None:
        """Copy the catalog into another folder, with the write-ahead log of any client that is writing to it."""
        for file in filter(Path.exists, (self.catalog, self.wal)):
            shutil.copyfile(file, target / file.name)

    def parts_on_disk(self) -> set[str]:
        return {str(file.relative_to(self.root)) for file in self.data.glob(f"*/{_PART_NAME}")}

    def has_stored_files(self) -> bool:
        return self.spare.exists() or bool(self.parts_on_disk())

    def require_catalog_or_unused(self) -> None:
        """Refuse to create a warehouse in a folder that has data but no catalog, whether ours or the user's."""
        if self.catalog.exists():
            return
        in_use = [path for path in (self.data, self.models, self.cache) if any(path.glob("*"))]
        if in_use and not self.catalog.exists():  # Another process may just have begun a warehouse here.
            if self.has_stored_files():
                raise CatalogError(f"{self.catalog} is missing.")
            raise WarehouseError(
                f"{self.root} has a {in_use[0].name} folder but no {self.catalog.name}. "
                "Restore that file, or choose an empty folder for a new warehouse."
            )

    def delete_stored(self, path: str) -> None:
        """Delete a part or a model's file, and the model's folder once that is empty.

        A path or a link in someone else's warehouse cannot lead this outside data/ and models/.
        """
        file = self.root / path
        if file.parent == file.parent.resolve() and (self.models in file.parents or self.data in file.parents[1:]):
            file.unlink(missing_ok=True)
            for parent in (parent for parent in file.parents if self.models in parent.parents):
                with suppress(OSError):
                    parent.rmdir()

    def trim_cache(self, keep: int) -> None:
        """Remove all but the most recently used caches. The caller holds the lock."""
        caches = [path for path in self.cache.glob("*") if _CACHE_NAME.fullmatch(path.name)]
        for path in sorted(caches, key=lambda path: -path.stat().st_mtime)[keep:]:
            if path.is_dir() and path == path.resolve() and not is_held(path, shared=True):
                # Moved first: a kill must not leave half a cache, which a job would take for a whole one.
                remove(path.rename(self.staging / secrets.token_hex(8)))

    def identity(self) -> tuple[int, ...]:
        """The inode, size and time of the catalog and its log, which differ after any client has changed it."""
        stats = []
        for path in (self.catalog, self.wal):
            with suppress(FileNotFoundError):
                stats.append(path.stat())
        return tuple(value for stat in stats for value in (stat.st_ino, stat.st_size, stat.st_mtime_ns))


@contextmanager
def held(path: Path, operation: int) -> Iterator[int]:
    """Hold an `flock` on a file or folder. The system releases it if the process dies."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, operation)
        yield descriptor
    finally:
        os.close(descriptor)


def is_held(path: Path, *, shared: bool = False) -> bool:
    """Whether the path is locked exclusively. With `shared`, any lock counts, even that of another such check."""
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
    """Flush a file, or a folder's entries, to disk with `fsync`."""
    with held(path, fcntl.LOCK_UN) as descriptor:
        os.fsync(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write a file atomically: yield a temporary path, which is then renamed to `path`."""
    if not path.parent.is_dir():
        raise WarehouseError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
