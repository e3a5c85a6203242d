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
from xxhash import xxh3_64_hexdigest

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables, workbooks, xml
from biowarehouse.formats.streams import Member
from biowarehouse.ingest.bundles import Gathered
from biowarehouse.ingest.claims import AlreadyLoadedError, Claim, claim
from biowarehouse.ingest.readings import Holdings, Reading
from biowarehouse.ingest.sheets import Workbook
from biowarehouse.runs import run_table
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
    holdings: Holdings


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
    reader_version: int = 1
    claims: list[Claim] = field(default_factory=list)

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

    @cached_property
    def workbook(self) -> Workbook | None:
        return Workbook(self.member, self.request.holdings.files) if workbooks.is_spreadsheet(self.member) else None

    def _reading(self, owner: str) -> Reading:
        """This load, as `owner` would hold it."""
        place, digest = self.source, self.digest if self.files else f"{self.digest} {self.member.name}"
        if any(file.was_named for file in self.files):  # A few files must not stand for their whole folder.
            listed = xxh3_64_hexdigest(ascii(sorted(str(file.place) for file in self.files)).encode())
            place += f"/{min(file.place.name for file in self.files)} and {len(self.files) - 1} more ({listed[:8]})"
        sheet = self.workbook.sheet if self.workbook else None
        return Reading.new(owner, place, digest, sheet, self.request.options, self.reader_version)

    def replace_all(self, owner: str) -> None:
        """Put what is read under `owner`, in place of all that it has."""
        earlier = [held for held in self.request.holdings.of(owner) if held.owner == owner]
        for held in earlier:
            if held.is_new and held.digest == self.digest:
                raise AlreadyLoadedError(f"the same as {held.place}, which is loaded")
            if held.is_new:
                raise FormatError(f"{held.place} is also {owner}, and one would replace the other; give only one")
        self._take(Claim(replace(self._reading(owner), source=None, source_digest=None), earlier))
        self.change.drop.append(self.tags)

    def _own(self, owner: str, *, is_shared: bool = False) -> Claim:
        """Put what is read under `owner`, in place of what an earlier version of the file gave.

        `is_shared` says that the user means several files to fill it.
        """
        found = claim(self._reading(owner), self.request.holdings.of(owner), self.workbook, is_shared)
        self._take(found)
        # Its own source too, which another ingest may be loading at this moment.
        self.change.drop += [held.tags for held in found.replaced]
        self.change.drop.append({key: self.tags[key] for key in ("owner", "source")})
        self.notes += found.notes
        return found

    def _take(self, found: Claim) -> None:
        self.claims.append(found)
        self.tags = found.reading.tags

    def claim_set(self, kind: str) -> str:
        """Name a set, which comes from one file."""
        found = self._own(f"{kind}:{self._name(for_sql=False)}")
        name = found.reading.name
        if found.others:
            raise FormatError(
                f"the set {name!r} came from {found.others[0].source}; give another --name, or drop that one first"
            )
        return name

    def claim_table(self, *, has_ids: bool = False) -> str:
        """Name a view, which files share only if the user names it. Rows that have ids cannot be there twice."""
        found = self._own(f"table:{self._name(for_sql=True)}", is_shared=bool(self.request.name) and not has_ids)
        name = found.reading.name
        if not self.request.snapshot.parts(USER_PREFIX + name) or is_replaced(self.db, USER_PREFIX + name):
            names.require_no_relation(self.db, name)
        if found.others and not self.request.name:
            raise FormatError(
                f"{name!r} already holds {found.others[0].source}; "
                f"give another --name, or --name {name} to add these rows to it, or drop it first"
            )
        return name

    def claim_collection(self) -> str:
        """Name a view and the source of its documents."""
        name = self.claim_table(has_ids=True)
        if name.lower() in names.RESERVED_SOURCES or value(self.db, "FROM species_texts WHERE source = ?", name):
            raise FormatError(f"other documents have the source {name!r}; give these another with --name")
        return name

    def joined_files(self, table: str) -> list[Path]:
        """The parts that other files have given a table, and that this one's rows will join."""
        return [file for held in self.claims[-1].others for file in self.request.holdings.files(held, table)]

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
        """Name a run. None if this very file has already made it, and would give the same again."""
        found = self._own(run_key(self._name(for_sql=True)))
        name, reading = found.reading.name, found.reading
        if any(held.is_new for held in found.others):
            raise FormatError(f"another file also makes a run named {name!r}; ingest them apart, each with a --name")
        same = [held for held in found.replaced if held.digest == reading.digest and not held.differing(reading)]
        if not same:
            run_table.require_free(self.request.snapshot, name)
        elif same[0].reader_version == reading.reader_version:
            self.claims.clear()
            self.change.drop.clear()
            self.notes.append(f"already loaded as the run {name}")
            return None
        return name

    def write(self, table: str, batches: Iterable[pa.Table]) -> None:
        self.add(write_part(self.request.workspace, table, batches))

    def add(self, parts: list[Part]) -> None:
        self.change.parts += [replace(part, **self.tags) for part in parts]  # type: ignore[arg-type]
        self.n_records += sum(part.n_rows for part in parts)
