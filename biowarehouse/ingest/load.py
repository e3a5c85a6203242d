"""What a reader is given: one file to read, and the means to name and store its rows."""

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
from biowarehouse.ingest.bundles import SpooledFile
from biowarehouse.ingest.claims import AlreadyLoadedError, Claim, make_claim
from biowarehouse.ingest.readings import Reading, ReadingsByOwner
from biowarehouse.ingest.sheets import Workbook
from biowarehouse.runs import run_table
from biowarehouse.store import names
from biowarehouse.store.changes import Change, run_key
from biowarehouse.store.connection import Connection, value
from biowarehouse.store.parts import USER_PREFIX, Part, write_part
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.store.stored_views import is_replaced


@dataclass
class Request:
    """One ingest command."""

    snapshot: Snapshot
    workspace: Path
    kind: str | None
    name: str | None
    options: Mapping[str, str]
    locks: ExitStack  # Held until the command ends.
    readings: ReadingsByOwner
    is_rebuilding: bool = False

    def begin_rebuilding(self) -> None:
        """Lock out other rebuilds until the command ends, since they would start from rows that lack ours."""
        if not self.is_rebuilding:
            self.locks.enter_context(self.snapshot.folder.rebuilding())
            self.is_rebuilding = True
        self.snapshot.refresh()


@dataclass
class Load:
    """One file, archive member or bundle while it is read. A reader claims a name for its rows, then writes them."""

    request: Request
    member: Member
    digest: str  # Of the file on disk.
    change: Change
    files: list[SpooledFile] = field(default_factory=list)  # For a bundle; `member` then only names its root.
    has_siblings: bool = False  # Whether the command has other bundles of this kind.
    problems: list[str] = field(default_factory=list)  # What could not be read, while the rest was.
    tags: dict[str, str] = field(default_factory=dict)
    n_records: int = 0
    notes: list[str] = field(default_factory=list)  # What was left out on purpose.
    reader_version: int = 1
    claims: list[Claim] = field(default_factory=list)
    was_named: bool = False  # By the user, rather than found in a folder or an archive.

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
        return Workbook(self.member, self.request.readings.files) if workbooks.is_spreadsheet(self.member) else None

    def _reading(self, owner: str) -> Reading:
        """The record of this load, as a reading of `owner`."""
        place, digest = self.source, self.digest if self.files else f"{self.digest} {self.member.name}"
        if any(file.was_named for file in self.files):  # Then they must not replace their whole folder's rows.
            listed = xxh3_64_hexdigest(ascii(sorted(str(file.place) for file in self.files)).encode())
            place += f"/{min(file.place.name for file in self.files)} and {len(self.files) - 1} more ({listed[:8]})"
        sheet = self.workbook.sheet if self.workbook else None
        return Reading.new(owner, place, digest, sheet, self.request.options, self.reader_version)

    def replace_all(self, owner: str) -> None:
        """Give the rows that are written next to `owner`, in place of all the rows that it has."""
        earlier = [held for held in self.request.readings.of(owner) if held.owner == owner]
        for held in earlier:
            if held.is_new and held.digest == self.digest:
                raise AlreadyLoadedError(f"the same as {held.place}, which is loaded")
            if held.is_new:
                raise FormatError(f"{held.place} is also {owner}, and one would replace the other; give only one")
        self._use_claim(Claim(replace(self._reading(owner), source=None, source_digest=None), earlier))
        self.change.drop.append(self.tags)

    def _claim(self, owner: str, *, is_shared: bool = False) -> Claim:
        """Give the rows that are written next to `owner`, in place of those from an earlier version of the file.

        `is_shared` says that the user means several files to fill it.
        """
        claim = make_claim(self._reading(owner), self.request.readings.of(owner), self.workbook, is_shared)
        self._use_claim(claim)
        # The new reading's source is dropped too, in case another ingest is loading the same file now.
        self.change.drop += [held.tags for held in claim.replaced]
        self.change.drop.append({key: self.tags[key] for key in ("owner", "source")})
        self.notes += claim.notes
        return claim

    def _use_claim(self, claim: Claim) -> None:
        self.claims.append(claim)
        self.tags = claim.reading.tags

    def claim_set(self, kind: str) -> str:
        """Claim and return the name of a set, such as an ontology or labels. A set comes from one file."""
        claim = self._claim(f"{kind}:{self._name(for_sql=False)}")
        name = claim.reading.name
        if claim.others:
            raise FormatError(
                f"the set {name!r} came from {claim.others[0].source}; give another --name, or drop that one first"
            )
        return name

    def claim_table(self, *, has_ids: bool = False) -> str:
        """Claim and return a view's name. Several files fill one view only if the user gives its name.

        With `has_ids`, a copy of a loaded file is always skipped, since it would repeat the ids.
        """
        claim = self._claim(f"table:{self._name(for_sql=True)}", is_shared=bool(self.request.name) and not has_ids)
        name = claim.reading.name
        # The views of runs and studies are stored in the same way, and ingested rows must never join theirs.
        owners = {part.owner for part in self.request.snapshot.parts(USER_PREFIX + name)}
        if owners != {claim.reading.owner} or is_replaced(self.db, USER_PREFIX + name):
            names.require_no_relation(self.db, name)
        if claim.others and not self.request.name:
            raise FormatError(
                f"{name!r} already holds {claim.others[0].source}; "
                f"give another --name, or --name {name} to add these rows to it, or drop it first"
            )
        return name

    def claim_collection(self) -> str:
        """Claim and return a name for both a view and the source of its documents."""
        name = self.claim_table(has_ids=True)
        if name.lower() in names.RESERVED_SOURCES or value(self.db, "FROM species_texts WHERE source = ?", name):
            raise FormatError(f"other documents have the source {name!r}; give these another with --name")
        return name

    def parts_from_other_files(self, table: str) -> list[Path]:
        """The parts that other files have given a table, and that this one's rows will join."""
        return [file for held in self.claims[-1].others for file in self.request.readings.files(held, table)]

    def require_new_ids(self, name: str, doc_ids: pa.ChunkedArray | pa.Array) -> None:
        """Two files of one collection must not both have a document: one text would be lost."""
        for file in self.parts_from_other_files(USER_PREFIX + name):
            stored = pq.ParquetFile(file).read(["doc_id"])
            if stored.num_columns and len(shared := doc_ids.filter(pc.is_in(doc_ids, stored["doc_id"]))):
                raise FormatError(
                    f"another file has already given {name!r} the document {shared[0]}; "
                    "use distinct ids or another --name, or load the earlier file or folder again with the change"
                )

    def claim_run(self) -> str | None:
        """Claim and return a run's name; or None if the same file, read in the same way, has already made the run."""
        claim = self._claim(run_key(self._name(for_sql=True)))
        name, reading = claim.reading.name, claim.reading
        if any(held.is_new for held in claim.others):
            raise FormatError(f"another file also makes a run named {name!r}; ingest them apart, each with a --name")
        same = [held for held in claim.replaced if held.digest == reading.digest and not held.changed_options(reading)]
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
