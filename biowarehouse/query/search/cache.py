"""Keep the index's segments in `cache/search`: add those that a search needs, and remove those that none will.

A segment appears by a rename and is never changed, so processes need no lock. Two of them may index the same records.
"""

import fcntl
import os
import re
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import Stemmer

from biowarehouse import __version__
from biowarehouse.query.search.segments import (
    DAMAGE,
    Array,
    Contents,
    Segment,
    columns_of,
    open_checked,
    read_integers,
    write_integers,
    write_segment,
)
from biowarehouse.store.folder import held, is_held, remove, replacing, sync
from biowarehouse.store.merge import among
from biowarehouse.store.snapshot import Snapshot

# Raise the first number when terms or files change. Segments of other versions are ignored, and `compact` removes them.
_VERSION = f"3.{Stemmer.version()}"
_NAME = re.compile(r"(?P<version>[\d.]+|draft)-[0-9a-f]{16}")
_MAX_SMALL_SEGMENTS = 8
_SMALL_PASSAGES = 100_000
_LARGE_SCOPE = 2000  # Documents. Listing fewer is as quick as reading the list.


class SegmentCache:
    def __init__(self, root: Path) -> None:
        self._folder = root / "cache" / "search"
        self._temporary: TemporaryDirectory[str] | None = None  # For new segments, if the warehouse cannot take them.
        self._open: dict[Path, Segment] = {}
        self._discarded: set[Path] = set()

    def segments(self, mapper: Callable[..., Iterable[None]] = map) -> list[Segment]:
        """The largest come first. `mapper` is `map`, or that of a pool of threads."""
        unopened = set(self._listed(_VERSION)) - self._open.keys() - self._discarded
        list(mapper(self._try_to_open, unopened))
        return sorted(self._open.values(), key=lambda segment: (-segment.n_passages, segment.folder))

    def update(self, wanted: Array, build: Callable[[Array], Iterable[Contents]]) -> None:
        """Make the segments hold these sorted records. `build` indexes some records."""
        segments = self.segments()
        missing = wanted[~among(wanted, _records_of(segments))]
        if not len(missing):
            return
        small = [segment for segment in segments if segment.n_passages < _SMALL_PASSAGES]
        merged = small if len(small) >= _MAX_SMALL_SEGMENTS else []
        for contents in build(np.union1d(missing, _records_of(merged))):
            self._add(contents)
        for segment in merged:
            self.discard(segment.folder)

    def scope(self, parts: object, compute: Callable[[], pa.Table]) -> dict[str, Array]:
        """The columns of a table that depends on these immutable parts alone. The last is kept with the segments."""
        path, key = self._folder / "scope.parquet", repr((__version__, parts)).encode()
        if path != path.resolve():
            return columns_of(compute())
        with suppress(*DAMAGE), open_checked(path) as file:
            return read_integers(file, key)
        if len(table := compute()) >= _LARGE_SCOPE:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                with replacing(path) as draft:
                    write_integers(table, draft, key)
        return columns_of(table)

    def prune(self, current: Array) -> None:
        """Remove each segment of which under half is among these sorted records and in no larger segment."""
        for folder in set(self._listed(None)) - set(self._listed(_VERSION)):
            if not is_held(folder):
                remove(folder)
        for segment in self.segments():
            if among(segment.documents["record"], current).mean() < 0.5:
                self.discard(segment.folder)
            else:
                current = current[~among(current, _records_of([segment]))]

    def discard(self, folder: Path) -> None:
        self._open.pop(folder, None)
        self._discarded.add(folder)
        remove(folder)

    def _try_to_open(self, folder: Path) -> None:
        try:
            self._open[folder] = Segment(folder)
        except DAMAGE:
            self.discard(folder)

    def _listed(self, version: str | None) -> list[Path]:
        """A link in someone else's warehouse is not followed."""
        folders = self._folder.glob("*") if self._folder == self._folder.resolve() else ()
        named = ((folder, _NAME.fullmatch(folder.name)) for folder in folders if not folder.is_symlink())
        return [folder for folder, name in named if name and version in (None, name["version"])]

    def _add(self, contents: Contents) -> None:
        if not self._temporary and self._folder == self._folder.resolve():
            with suppress(OSError):  # The warehouse is read-only, or its disk is full.
                return self._write(self._folder, contents)
        self._temporary = self._temporary or TemporaryDirectory(prefix="biowarehouse-")
        return self._write(Path(self._temporary.name), contents)

    def _write(self, parent: Path, contents: Contents) -> None:
        name = secrets.token_hex(8)
        (draft := parent / f"draft-{name}").mkdir(parents=True)
        try:
            with held(draft, fcntl.LOCK_EX):
                write_segment(draft, contents)
                for file in os.scandir(draft):
                    sync(Path(file))
                segment = Segment(draft)
                segment.folder = draft.rename(parent / f"{_VERSION}-{name}")
        finally:
            remove(draft)
        self._open[segment.folder] = segment


def _records_of(segments: list[Segment]) -> Array:
    """Sorted."""
    return np.sort(
        np.concatenate([np.empty(0, np.int64), *(segment.documents["record"] for segment in segments)]), kind="stable"
    )


def prune_index(snapshot: Snapshot) -> None:
    current = snapshot.db.sql("SELECT record FROM stored.current_records ORDER BY record").fetchnumpy()["record"]
    SegmentCache(snapshot.root).prune(current)
