"""The work that ingest gives to a worker: parse pieces of input, and write them as parts.

Workers do not load DuckDB, so the driver sends each stored table's schema along with the work.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats import documents, id_lists, jats, mesh, pubmed
from biowarehouse.formats.documents import Record
from biowarehouse.formats.streams import Member
from biowarehouse.formats.xml import Slice, slices
from biowarehouse.store.parts import Part, write_part


@dataclass
class Parsed:
    """What a worker has read from one piece."""

    records: list[Record] = field(default_factory=list)
    tables: dict[str, pa.Table] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    n_others: int = 0  # Records that are not documents.
    notes: list[str] = field(default_factory=list)  # What was left out on purpose.


@dataclass(frozen=True)
class Piece:
    """Part of a file, with the function that parses it in a worker."""

    parse: Callable[[], Parsed]
    n_bytes: int
    origin: str = ""  # This and `number` come from the file's name and content, never from when it arrives.
    number: int = 0
    reader_version: int = 1


@dataclass(frozen=True)
class Outcome:
    """The counts and messages of one piece, for the log."""

    n_records: int
    n_deletions: int  # These are counted in `n_records` too.
    problems: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Written:
    """The result of one task: its parts, and an outcome for each of its pieces."""

    parts: list[Part]
    outcomes: list[Outcome]
    records: range  # The values of `record` in the parts.


def write_pieces(pieces: list[Piece], workspace: Path, tags: dict[str, str], record_schema: pa.Schema) -> Written:
    """`tags` are the owner and source of the parts, if they have any."""
    records: list[Record] = []
    tables: dict[str, list[pa.Table]] = defaultdict(list)
    outcomes = []
    for piece in pieces:
        try:
            parsed = piece.parse()
        except FormatError as error:
            parsed = Parsed(problems=[str(error)])
        for i, record in enumerate(parsed.records):
            record.origin, record.position = piece.origin, (piece.number << 32) + i
            record.reader_version = piece.reader_version
        records += parsed.records
        for name, table in parsed.tables.items():
            tables[name].append(table)
        n_deletions = sum(record.kind == "deletion" for record in parsed.records)
        outcomes.append(Outcome(len(parsed.records) + parsed.n_others, n_deletions, parsed.problems, parsed.notes))
    first = 0
    if records:
        for name, table in documents.to_tables(records, record_schema).items():
            tables[name].append(table)
        first = tables["records"][-1]["record"][0].as_py()
    parts = [
        part for name, batches in tables.items() for part in write_part(workspace, name, [pa.concat_tables(batches)])
    ]
    tagged = [replace(part, **tags) for part in parts]  # type: ignore[arg-type]
    return Written(tagged, outcomes, range(first, first + len(records)))


def parse_citations(source: Slice, sequence: int) -> Parsed:
    by_element, problems = source.read(partial(pubmed.read_records, sequence=sequence))
    return Parsed([record for records in by_element for record in records], problems=problems)


def parse_articles(source: Slice, filename: str) -> Parsed:
    records, problems = source.read(partial(jats.read_record, filename=filename))
    return Parsed(records, problems=problems)


def parse_article_file(path: str) -> Parsed:
    with (file := Path(path)).open("rb", buffering=0) as stream:
        member = Member(file, "", stream)
        parsed = [parse_articles(source, member.filename) for source in slices(member, jats.TAGS)]
    return Parsed([r for part in parsed for r in part.records], problems=[p for part in parsed for p in part.problems])


def parse_mesh(source: Slice, release: int, schema: pa.Schema) -> Parsed:
    entries, problems = source.read(mesh.read_entry)
    table = mesh.to_table(entries, release, schema)
    return Parsed(tables={"mesh_records": table}, problems=problems, n_others=len(entries))


def parse_links(batch: pa.Table, schema: pa.Schema) -> Parsed:
    links, problems = id_lists.read_links(batch, schema)
    return Parsed(tables={"id_links": links}, problems=problems, n_others=len(links))


def parse_texts(batch: pa.RecordBatch) -> Parsed:
    """`batch` has the columns doc_id and text, and perhaps title."""
    return Parsed([documents.verbatim(**row) for row in batch.to_pylist()])
