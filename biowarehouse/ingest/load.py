"""What a reader is given: one file to read, and somewhere to put what it finds."""

import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables, xml
from biowarehouse.formats.streams import Member
from biowarehouse.ingest.bundles import Gathered
from biowarehouse.jobs import runs
from biowarehouse.store import names
from biowarehouse.store.changes import Change, run_key
from biowarehouse.store.connection import Connection, value
from biowarehouse.store.definitions import is_replaced
from biowarehouse.store.parts import USER_PREFIX, Part, write_part
from biowarehouse.store.snapshot import Snapshot


@dataclass
class Request:
    """One ingest command."""

    snapshot: Snapshot
    workspace: Path
    kind: str | None
    name: str | None
    options: Mapping[str, str]
    locks: ExitStack  # Held until the command ends.
    written: list[Part] = field(default_factory=list)  # By the readers themselves, so far.
    claimed: dict[str, list[dict[str, str]]] = field(default_factory=dict)  # The tags given out, by owner.


@dataclass
class Load:
    request: Request
    member: Member
    digest: str  # Of the file on disk.
    change: Change
    files: list[Gathered] = field(default_factory=list)  # For a bundle; `member` then only names its root.
    has_siblings: bool = False  # Whether the command has other bundles of this kind.
    problems: list[str] = field(default_factory=list)  # What could not be read, while the rest was.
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
        return xml.root_name(self.member)

    @cached_property
    def first_rows(self) -> list[list[str]]:
        return [] if self.root else tables.first_rows(self.member)

    @cached_property
    def header(self) -> set[str]:
        """The column names of any kind of table, as keys."""
        if self.is_json:
            return set(map(tables.column_key, re.findall(r'"([^"]+)"\s*:', self.head.lstrip().partition("\n")[0])))
        if self.member.is_on_disk and self.member.head.startswith(b"PAR1"):
            with suppress(pa.ArrowInvalid):
                return set(map(tables.column_key, pq.read_schema(self.member.path).names))
        return tables.header_keys(self.first_rows)

    @property
    def is_json(self) -> bool:
        return "".join(self.head[:200].split()).startswith(('{"', '[{"'))

    @cached_property
    def source(self) -> str:
        return f"{self.member.path}/{self.member.name}".rstrip("/")

    @property
    def folder(self) -> str:
        return self.source.rpartition("/")[0] or "/"

    def _name(self, *, for_sql: bool) -> str:
        """The name that the user gave, or else the file's or its folder's."""
        stem = Path(self.member.filename).stem
        if self.request.name and self.has_siblings:
            return f"{self.request.name}_{names.from_text(stem)}"
        return self.request.name or (names.from_text(stem) if for_sql else stem)

    def replace_all(self, owner: str) -> None:
        """Put what is read under `owner`, in place of all that it has."""
        self.tags = {"owner": owner}
        self.change.drop.append(self.tags)

    def _own(self, owner: str) -> list[str]:
        """Put what is read under `owner`, in place of what an earlier version or a copy of the file gave.

        Returns the other files whose rows it would join there.
        """
        source = self.source
        if any(file.was_named for file in self.files):  # A few files must not stand for their whole folder.
            source += f"/{self.files[0].place.name} and {len(self.files) - 1} more"
        digest = self.digest if self.files else f"{self.digest} {self.member.name}"
        self.tags = {"owner": owner, "source": source, "source_digest": digest}
        self.change.drop += [{"owner": owner, key: self.tags[key]} for key in ("source", "source_digest")]
        stored = [
            {"source": part.source or "", "source_digest": part.source_digest or ""}
            for part in self.request.snapshot.parts()
            if (part.owner or "").lower() == owner.lower()
        ]
        claims = [*stored, *self.request.claimed.get(owner.lower(), [])]
        return sorted({tags["source"] for tags in claims if tags["source_digest"] != digest} - {source})

    def claim_set(self, kind: str) -> str:
        """Name a set, which comes from one file."""
        name = self._name(for_sql=False)
        if rivals := self._own(f"{kind}:{name}"):
            raise FormatError(f"the set {name!r} came from {rivals[0]}; give another --name, or drop that one first")
        return name

    def claim_table(self) -> str:
        """Name a view, which files share only if the user names it."""
        name = self._name(for_sql=True)
        if not self.request.snapshot.parts(USER_PREFIX + name) or is_replaced(self.db, USER_PREFIX + name):
            names.require_no_relation(self.db, name)
        if (rivals := self._own(f"table:{name}")) and not self.request.name:
            raise FormatError(
                f"{name!r} already holds {rivals[0]}; give another --name, or --name {name} to add these rows to it"
            )
        return name

    def claim_collection(self) -> str:
        """Name a view and the source of its documents."""
        name = self.claim_table()
        if name.lower() in names.RESERVED_SOURCES or value(self.db, "FROM species_texts WHERE source = ?", name):
            raise FormatError(f"other documents have the source {name!r}; give these another with --name")
        return name

    def joined_files(self, table: str) -> list[Path]:
        """The parts that other files have given a table, and that this one's rows will join."""
        folder, keys = self.request.snapshot.folder, ("source", "source_digest")
        known = dict.fromkeys([*self.request.snapshot.parts(table), *self.request.written])
        kept = [p for p in known if p.table_name == table and all(getattr(p, key) != self.tags[key] for key in keys)]
        places = ((folder.root / part.path, self.request.workspace / Path(part.path).name) for part in kept)
        return [file for both in places for file in both if file.exists()]

    def require_new_ids(self, name: str, doc_ids: pa.ChunkedArray | pa.Array) -> None:
        """Two files of one collection must not both have a document: one text would be lost."""
        for file in self.joined_files(USER_PREFIX + name):
            stored = pq.ParquetFile(file).read(["doc_id"])
            if stored.num_columns and len(shared := doc_ids.filter(pc.is_in(doc_ids, stored["doc_id"]))):
                raise FormatError(
                    f"another file has already given {name!r} the document {shared[0]}; "
                    "use distinct ids or another --name, or load the earlier file or folder again with the change"
                )

    def claim_run(self) -> str | None:
        """Name a run. None if this very file has already made it."""
        name, snapshot = self._name(for_sql=True), self.request.snapshot
        rivals = self._own(run_key(name))
        self.change.drop.clear()
        if any(
            (part.owner, part.source_digest) == (run_key(name), self.tags["source_digest"]) for part in snapshot.parts()
        ):
            self.notes.append(f"already loaded as the run {name}")
            return None
        runs.require_free(snapshot, name)
        if rivals or run_key(name).lower() in self.request.claimed:
            raise FormatError(f"another file also makes a run named {name!r}; ingest them apart, each with a --name")
        return name

    def write(self, table: str, batches: Iterable[pa.Table]) -> None:
        self.add(write_part(self.request.workspace, table, batches))

    def add(self, parts: list[Part]) -> None:
        self.change.parts += [replace(part, **self.tags) for part in parts]  # type: ignore[arg-type]
        self.n_records += sum(part.n_rows for part in parts)
