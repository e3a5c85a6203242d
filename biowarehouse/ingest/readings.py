"""Which files each table, set and imported run holds, and how they were read."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from biowarehouse.store.connection import Connection, rows, value
from biowarehouse.store.parts import USER_PREFIX, Part
from biowarehouse.store.snapshot import Snapshot

_TAGS = ("owner", "source", "source_digest")
_METADATA_TABLES = ("readings", "releases")
_COUNTED_FIRST = ("records", "taxon_nodes")


def reader_versions(db: Connection) -> dict[str | None, int]:
    """The version of each kind's reader. That for unrecognised files, under None, rises whenever another does."""
    changed = dict(rows(db, "SELECT kind, max(version) FROM stored.reader_changes GROUP BY kind"))
    return defaultdict(lambda: 1, changed | {None: 1 + sum(version - 1 for version in changed.values())})


def is_outdated(db: Connection, what: str) -> bool:
    """Whether an older reader read `what`: an owner of parts, such as ontology:go, or a paper's doc_id.

    To ask about many papers, join to the view `stored.outdated_records`.
    """
    held = "SELECT owner FROM stored.outdated_readings UNION ALL SELECT doc_id FROM stored.outdated_records"
    return value(db, f"SELECT EXISTS (FROM ({held}) WHERE owner = ?)", what)


def _sheet_suffix(sheet: str | None) -> str:
    return "" if sheet is None else f" (sheet {sheet})"


@dataclass(frozen=True, eq=False)
class Reading:
    """The record of one file, sheet or bundle loaded under one name. The first three fields tag its parts."""

    owner: str
    source: str | None
    source_digest: str | None
    place: str | None  # The file's whole path, through any archives.
    digest: str | None
    sheet: str | None = None
    options: Mapping[str, str] | None = None  # Version 1 of each reader recorded neither these nor the sheet.
    reader_version: int = 1
    is_new: bool = False  # Whether this command read it.
    parts: list[Part] = field(default_factory=list)

    @classmethod
    def new(
        cls, owner: str, place: str, digest: str, sheet: str | None, options: Mapping[str, str], reader_version: int
    ) -> "Reading":
        return cls(
            owner, place + _sheet_suffix(sheet), digest, place, digest, sheet, options, reader_version, is_new=True
        )

    @property
    def name(self) -> str:
        return self.owner.partition(":")[2]

    @property
    def tags(self) -> dict[str, str]:
        return {key: tag for key in _TAGS if (tag := getattr(self, key)) is not None}

    @property
    def sizes(self) -> Counter[str]:
        """Rows, by stored table."""
        sizes = Counter[str]()
        for part in self.parts:
            if part.table_name not in _METADATA_TABLES:
                sizes[part.table_name] += part.n_rows
        return sizes

    @property
    def n_rows(self) -> int:
        """Its size as a user would count it: rows of a table, documents, taxa, labels or terms."""
        sizes = self.sizes
        main = next((table for table in (USER_PREFIX + self.name, *_COUNTED_FIRST) if table in sizes), None)
        return sizes[main] if main else max(sizes.values(), default=0)

    def changed_options(self, later: "Reading") -> set[str]:
        """The options whose values differ in a later reading; none if either's options were not recorded."""
        if self.options is None or later.options is None:
            return set()
        return {name for name, _ in self.options.items() ^ later.options.items()}

    def row(self) -> dict[str, Any]:
        """Its columns of `stored.readings`."""
        words = (word for pair in sorted((self.options or {}).items()) for word in ("--set", "=".join(map(str, pair))))
        names = ("owner", "source", "place", "digest", "sheet", "reader_version")
        return {name: getattr(self, name) for name in names} | {"options": shlex.join(words) or None}


class ReadingsByOwner:
    """The readings that each name will hold once this command's work so far is committed."""

    def __init__(self, snapshot: Snapshot, workspace: Path) -> None:
        self._snapshot, self._workspace = snapshot, workspace
        self._by_owner: dict[str, list[Reading]] = {}
        self._history: list[tuple[str, list[Reading]]] = []

    def of(self, owner: str) -> list[Reading]:
        """An owner's readings. Names that differ only in letter case are one name, as they are in SQL."""
        key = owner.lower()
        if key not in self._by_owner:
            by_tags: dict[tuple[Any, ...], list[Part]] = defaultdict(list)
            for part in self._snapshot.parts():
                if (part.owner or "").lower() == key and (part.source or not key.startswith("run:")):
                    by_tags[part.owner, part.source, part.source_digest].append(part)
            self._by_owner[key] = [self._stored(*tags, parts=parts) for tags, parts in by_tags.items()]
        return self._by_owner[key]

    def _stored(self, *tags: Any, parts: list[Part]) -> Reading:
        owner, source, digest = tags
        unrecorded = Reading(owner, source, digest, source, digest, parts=parts)
        for file in self.files(unrecorded, "readings"):
            (row,) = pq.ParquetFile(file).read().to_pylist()
            options = {
                name: given for name, _, given in (w.partition("=") for w in shlex.split(row["options"] or "")[1::2])
            }
            # By the tag if there is one, since fetch changes that when the warehouse moves.
            place = source.removesuffix(_sheet_suffix(row["sheet"])) if source else row["place"]
            how = (place, row["digest"], row["sheet"], options, row["reader_version"])
            return Reading(owner, source, digest, *how, parts=parts)
        return unrecorded

    def files(self, reading: Reading, table: str) -> list[Path]:
        """A reading's parts of one table, committed or not."""
        paths = (Path(part.path) for part in reading.parts if part.table_name == table)
        places = (place for path in paths for place in (self._snapshot.folder.root / path, self._workspace / path.name))
        return [place for place in places if place.exists()]

    def put(self, reading: Reading, replaced: list[Reading]) -> None:
        key, before = reading.owner.lower(), self.of(reading.owner)
        self._history.append((key, before))
        self._by_owner[key] = [*(held for held in before if held not in replaced), reading]

    def keep(self) -> None:
        """Accept the readings that have been put so far, so that `undo` leaves them."""
        self._history.clear()

    def undo(self) -> None:
        """Forget what has been put since `keep`, as when an archive turns out to be cut short."""
        while self._history:
            key, self._by_owner[key] = self._history.pop()
