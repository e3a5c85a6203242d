"""What a reader is given: one file to read, and somewhere to put what it finds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from biowarehouse.formats import tables, xml
from biowarehouse.formats.streams import Member
from biowarehouse.store import names
from biowarehouse.store.changes import Change
from biowarehouse.store.connection import Connection
from biowarehouse.store.parts import Part, write_part
from biowarehouse.store.snapshot import Snapshot


@dataclass
class Request:
    """One ingest command."""

    snapshot: Snapshot
    workspace: Path
    kind: str | None
    name: str | None
    options: Mapping[str, str]
    claimed: dict[str, str] = field(default_factory=dict)  # Owners made by this command, with their sources.


@dataclass
class Load:
    request: Request
    member: Member
    digest: str  # Of the file on disk.
    change: Change
    tags: dict[str, str] = field(default_factory=dict)
    n_records: int = 0
    notes: list[str] = field(default_factory=list)  # What was left out on purpose.

    @property
    def db(self) -> Connection:
        return self.request.snapshot.db

    @cached_property
    def head(self) -> str:
        return xml.head_text(self.member)

    @cached_property
    def root(self) -> str:
        return xml.root_name(self.head)

    @cached_property
    def first_rows(self) -> list[list[str]]:
        return [] if self.root else tables.first_rows(self.member)

    @cached_property
    def header(self) -> set[str]:
        return tables.header_keys(self.first_rows)

    @property
    def source(self) -> str:
        return str(self.member.path / self.member.name)

    @property
    def stem(self) -> str:
        return Path(self.member.filename).stem

    def name(self, *, for_sql: bool) -> str:
        """The name that the user gave, or else the file's."""
        from_file = names.from_text(self.stem) if for_sql else self.stem
        return self.request.name or from_file

    def own(self, owner: str) -> None:
        """Put what is read under `owner`, in place of what an earlier version or a copy of the file gave."""
        self.tags = {"owner": owner, "source": self.source, "source_digest": f"{self.digest} {self.member.name}"}
        self.change.drop += [{"owner": owner, key: self.tags[key]} for key in ("source", "source_digest")]

    def rivals(self) -> list[str]:
        """Other files whose rows this one's would join under its owner."""
        owner = self.tags["owner"]
        sources = {
            part.source or ""
            for part in self.request.snapshot.parts()
            if (part.owner or "").lower() == owner.lower() and part.source_digest != self.tags["source_digest"]
        }
        return sorted((sources | {self.request.claimed.get(owner.lower(), self.source)}) - {self.source})

    def write(self, table: str, batches: Iterable[pa.Table]) -> None:
        self.add(write_part(self.request.workspace, table, batches))

    def add(self, parts: list[Part]) -> None:
        self.change.parts += [replace(part, **self.tags) for part in parts]  # type: ignore[arg-type]
        self.n_records += sum(part.n_rows for part in parts)
