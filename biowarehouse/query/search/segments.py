"""A segment of the index: a folder of three Parquet files, which lists where each term occurs in some records.

A position counts terms from the start of the segment, with a gap after each sentence. A stored record never changes,
and its id is never used again, so a segment cannot be out of date. It can only hold records that nobody wants.
"""

import json
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from biowarehouse.query.search.syntax import Term
from biowarehouse.text.terms import stems_of

Array = NDArray[Any]

SENTENCE_GAP = 8
"""Positions left free after a sentence, so that neither a phrase nor a pair of nearby words spans two."""
KINDS = ("title", "abstract", "heading", "paragraph", "caption")
"""A passage's kind is stored as its place here."""

_ROW_GROUP_POSITIONS = 1 << 15  # A term is found by reading one row group.
_POSITIONS_PER_TERM = 32  # Reading a term's name takes about as long as reading this many positions.
_LAST_CHARACTER = "\U0010ffff"
_FIRST_STEMS = "first_stems"  # In the file's metadata: the first stem of each row group.


@dataclass(frozen=True)
class Contents:
    documents: (
        pa.Table
    )  # record, part (a `part_key`), n_passages, and the words of each field: title, abstract and body.
    passages: pa.Table  # start (a position), n_words and kind, in the order of the documents.
    postings: pa.Table  # stem, term and positions, sorted.


def part_key(path: str) -> int:
    """Names the part that had a document's passages when it was indexed, so that a quotation need not open them all."""
    return xxh3_64_intdigest(path.encode()) >> 1


def write_segment(folder: Path, contents: Contents) -> None:
    options: dict[str, Any] = {"use_dictionary": False, "write_statistics": False, "write_page_checksum": True}
    for name in ("documents", "passages"):
        table = getattr(contents, name)
        encodings = dict.fromkeys(table.column_names, "DELTA_BINARY_PACKED")
        pq.write_table(table, folder / f"{name}.parquet", compression="none", column_encoding=encodings, **options)
    postings, bounds = contents.postings, _row_group_bounds(contents.postings)
    with pq.ParquetWriter(
        folder / "postings.parquet",
        postings.schema,
        compression={"stem": "zstd", "term": "zstd", "positions.list.element": "none"},
        column_encoding={"positions.list.element": "DELTA_BINARY_PACKED"},
        store_schema=False,
        **options,
    ) as writer:
        for start, end in pairwise(bounds):
            writer.write_table(postings[start:end])
        writer.add_key_value_metadata({_FIRST_STEMS: json.dumps(postings["stem"].take(bounds[:-1]).to_pylist())})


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
    """It keeps its postings open, so that another process may remove it meanwhile."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.documents, self.passages = (_columns(folder / f"{name}.parquet") for name in ("documents", "passages"))
        self._passage_ends = np.cumsum(self.documents["n_passages"])
        self._postings = _open(folder / "postings.parquet")
        self._reading = threading.Lock()  # Arrow's reader must not serve two threads at once.
        self._first_stems: list[str] = json.loads(self._postings.metadata.metadata[_FIRST_STEMS.encode()])

    def locate(self, positions: Array) -> tuple[Array, Array]:
        """The passage and the document of each position, numbered within the segment."""
        passages = np.searchsorted(self.passages["start"], positions, "right") - 1
        return passages, np.searchsorted(self._passage_ends, passages, "right")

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


def _positions(table: pa.Table, rows: list[int]) -> list[Array]:
    return [table["positions"][row].values.to_numpy() for row in rows]


def _open(path: Path) -> pq.ParquetFile:
    return pq.ParquetFile(pa.OSFile(str(path)), pre_buffer=False, page_checksum_verification=True)


def _columns(path: Path) -> dict[str, Array]:
    with _open(path) as file:
        table = file.read(use_threads=False)
    return {name: table[name].to_numpy() for name in table.column_names}
