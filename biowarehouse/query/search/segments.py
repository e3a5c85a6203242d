"""A segment of the index: a folder of four Parquet files, which lists where each term occurs in some records.

A position counts terms from the start of the segment, with a gap after each sentence. A stored record never changes,
and its id is never used again, so a segment cannot be out of date. It can only hold records that nobody wants.
"""

import json
import os
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_intdigest

from biowarehouse.query.search.syntax import Term
from biowarehouse.text.terms import stems_of

Array = NDArray[Any]

SENTENCE_GAP = 8
"""Positions left free after a sentence, so that neither a phrase nor a pair of nearby words spans two."""
KINDS = ("title", "abstract", "heading", "paragraph", "caption")
"""A passage's kind is stored as its place here."""
DAMAGE = (OSError, pa.ArrowException, KeyError, TypeError, ValueError)
"""What reading a damaged segment may raise."""

_ROW_GROUP_POSITIONS = 1 << 15  # A term is found by reading one row group.
_POSITIONS_PER_TERM = 32  # Reading a term's name takes about as long as reading this many positions.
_OPTIONS: dict[str, Any] = {"use_dictionary": False, "write_statistics": False, "write_page_checksum": True}
_LAST_CHARACTER = "\U0010ffff"
_CHECKSUM = b"checksum"  # In the metadata of a file of integers.
_FIRST_STEMS = "first_stems"  # In the file's metadata: the first stem of each row group.


@dataclass(frozen=True)
class Contents:
    # Record, part (a `part_key`), n_passages, and the words of each field: title, abstract and body.
    documents: pa.Table
    stretches: pa.Table  # start (a position), document and field, for each series of passages that share the last two.
    passages: pa.Table  # start (a position), n_words and kind, in the order of the documents.
    postings: pa.Table  # stem, term and positions, sorted.


def part_key(path: str) -> int:
    """Names the part that had a document's passages when it was indexed, so that a quotation need not open them all."""
    return xxh3_64_intdigest(path.encode()) >> 1


def write_integers(table: pa.Table, path: Path, key: bytes = b"") -> None:
    """A table of integers and booleans, in the encoding that is quickest to read. Reading it needs the same `key`."""
    table = table.replace_schema_metadata({_CHECKSUM: _checksum(columns_of(table), key)})
    encodings = {field.name: "DELTA_BINARY_PACKED" for field in table.schema if pa.types.is_integer(field.type)}
    pq.write_table(table, path, compression="none", column_encoding=encodings, **_OPTIONS)


def read_integers(file: pq.ParquetFile, key: bytes = b"") -> dict[str, Array]:
    """Parquet's own checksums leave out the footer and the pages' headers, so we verify what was decoded."""
    columns = columns_of(file.read(use_threads=False))
    if _checksum(columns, key) != file.metadata.metadata[_CHECKSUM]:
        raise ValueError("The file is damaged, or was written with another key.")
    return columns


def columns_of(table: pa.Table) -> dict[str, Array]:
    return {name: table[name].to_numpy() for name in table.column_names}


def _checksum(columns: dict[str, Array], key: bytes) -> bytes:
    digest = xxh3_64(key)
    for name, values in columns.items():
        digest.update(f"{name} {values.dtype}".encode())
        digest.update(values.data)
    return digest.hexdigest().encode()


def _footer(path: Path) -> bytes:
    """A Parquet file ends with its footer, the footer's length, and four more bytes."""
    with path.open("rb") as file:
        file.seek(-8, os.SEEK_END)
        file.seek(-8 - int.from_bytes(file.read(4), "little"), os.SEEK_END)
        return file.read()


def write_segment(folder: Path, contents: Contents) -> None:
    """The postings are too large to verify whole, so their footer is the key of the documents."""
    postings, bounds = contents.postings, _row_group_bounds(contents.postings)
    with pq.ParquetWriter(
        folder / "postings.parquet",
        postings.schema,
        compression={"stem": "zstd", "term": "zstd", "positions.list.element": "none"},
        column_encoding={"positions.list.element": "DELTA_BINARY_PACKED"},
        store_schema=False,
        **_OPTIONS,
    ) as writer:
        for start, end in pairwise(bounds):
            writer.write_table(postings[start:end])
        writer.add_key_value_metadata({_FIRST_STEMS: json.dumps(postings["stem"].take(bounds[:-1]).to_pylist())})
    write_integers(contents.documents, folder / "documents.parquet", _footer(folder / "postings.parquet"))
    write_integers(contents.stretches, folder / "stretches.parquet")
    write_integers(contents.passages, folder / "passages.parquet")


def _row_group_bounds(postings: pa.Table) -> Array:
    """A stem's terms are in one row group, and a common stem has one to itself."""
    if not len(postings):
        return np.zeros(1, np.int64)
    stems = postings["stem"].combine_chunks().dictionary_encode().indices.to_numpy()
    firsts = np.flatnonzero(np.diff(stems, prepend=-1))
    sizes = np.add.reduceat(
        postings["positions"].combine_chunks().value_lengths().to_numpy() + _POSITIONS_PER_TERM, firsts
    )
    starts_group = np.diff((np.cumsum(sizes) - sizes) // _ROW_GROUP_POSITIONS, prepend=-1) > 0
    return np.append(firsts[starts_group | (sizes > _ROW_GROUP_POSITIONS)], len(postings))


class Segment:
    """It keeps its files open, so that another process may remove it meanwhile."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._reading = threading.Lock()  # Arrow's reader must not serve two threads at once.
        documents, stretches, self._passages, self._postings = (
            open_checked(folder / f"{name}.parquet") for name in ("documents", "stretches", "passages", "postings")
        )
        self.documents = read_integers(documents, _footer(folder / "postings.parquet"))
        self._stretches = read_integers(stretches)
        self.n_passages: int = self._passages.metadata.num_rows
        self._first_stems: list[str] = json.loads(self._postings.metadata.metadata[_FIRST_STEMS.encode()])

    @cached_property
    def passages(self) -> dict[str, Array]:
        """A search for documents needs those of its hits' segments only."""
        with self.checked(), self._reading:
            return read_integers(self._passages)

    @contextmanager
    def checked(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:
            raise DamagedSegmentError(self) from error

    def locate(self, positions: Array) -> tuple[Array, Array]:
        """The document, numbered within the segment, and the field of each of the sorted positions."""
        stretches = _intervals_of(positions, self._stretches["start"])
        return self._stretches["document"].take(stretches), self._stretches["field"].take(stretches)

    def passages_at(self, positions: Array) -> Array:
        """The passage, numbered within the segment, of each of the sorted positions."""
        return _intervals_of(positions, self.passages["start"])

    def positions(self, term: Term) -> list[Array]:
        """Where it occurs: a sorted array for each term of the segment that it matches."""
        if term.match == "prefix":
            return self._starting_with(term.text, "term", self._groups_with(term.text))
        if term.match == "family":
            last = bisect_left(self._first_stems, term.text + _LAST_CHARACTER)
            return self._starting_with(
                term.text, "stem", range(max(bisect_right(self._first_stems, term.text) - 1, 0), last)
            )
        (stem,) = stems_of([term.text])
        if not (group := bisect_right(self._first_stems, stem)):
            return []
        key, wanted = ("stem", stem) if term.match == "stem" else ("term", term.text)
        table = self._read([group - 1], key, "positions")
        return _positions(table, [row for row, name in enumerate(table[key].to_pylist()) if name == wanted])

    def _groups_with(self, prefix: str) -> list[int]:
        """A term's stem may be shorter than the prefix, or end differently, but has its first character."""
        import pyarrow.compute as pc  # Other queries need not load it.

        first, last = (bisect_left(self._first_stems, key) for key in (prefix[0], prefix[0] + _LAST_CHARACTER))
        return [
            group
            for group in range(max(first - 1, 0), last)
            if pc.any(pc.starts_with(self._read([group], "term")[0], prefix)).as_py()
        ]

    def _starting_with(self, prefix: str, key: str, groups: Sequence[int]) -> list[Array]:
        table = self._read(groups, key, "positions")
        return _positions(table, [row for row, name in enumerate(table[key].to_pylist()) if name.startswith(prefix)])

    def _read(self, groups: Sequence[int], *columns: str) -> pa.Table:
        with self._reading:
            return self._postings.read_row_groups(groups, columns, use_threads=False)


class DamagedSegmentError(Exception):
    def __init__(self, segment: Segment) -> None:
        self.segment = segment


def _intervals_of(positions: Array, starts: Array) -> Array:
    """The last of the starts that is at or before each position. Both are sorted, so the fewer are looked up."""
    if len(positions) < len(starts):
        return np.searchsorted(starts, positions, "right") - 1
    return np.repeat(np.arange(len(starts)), np.diff(np.searchsorted(positions, starts), append=len(positions)))


def _positions(table: pa.Table, rows: list[int]) -> list[Array]:
    return [table["positions"][row].values.to_numpy() for row in rows]


def open_checked(path: Path) -> pq.ParquetFile:
    return pq.ParquetFile(pa.OSFile(str(path)), pre_buffer=False, page_checksum_verification=True)
