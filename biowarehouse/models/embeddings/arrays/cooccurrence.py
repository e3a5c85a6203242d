"""Distance-weighted co-occurrence counts, kept as Parquet.

Two terms `d` positions apart in a sentence add `1 / d` to X[i, j] and to X[j, i], so a term near itself adds
`2 / d` to X[i, i]. X is symmetric, and only its cells with `row >= column` are stored.

The corpus is read a *segment* at a time, and the matrix is built a *band* of rows at a time. When the
corpus is more than one segment, the bands wait on disk between them. The sums are made in the same order
either way, so the memory limit and the number of threads change nothing in the result.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from biowarehouse.models.embeddings.arrays import simd
from biowarehouse.models.embeddings.arrays.corpus import SENTENCE_END, Corpus, Progress
from biowarehouse.models.embeddings.arrays.simd import kernel
from biowarehouse.models.embeddings.settings import GloveSettings
from biowarehouse.parallel.threads import Threads

Cells = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]
"""Rows, columns and counts."""

_FILE = "counts.parquet"
# Of a file in the cache, which is not one of the warehouse's tables.
_SCHEMA = pa.schema(
    [
        pa.field("row", pa.int32(), False),
        pa.field("column", pa.int32(), False),
        pa.field("count", pa.float32(), False),
    ]
)
_SUM = np.dtype([("row", np.int32), ("column", np.int32), ("count", np.float64)])

# A band is cut at about this many possible cells, to bound memory, or neighbours visited, to bound time.
_BAND_CELLS = 2**18
_BAND_VISITS = 2**25
# A segment holds an id and a position for each token. The rest of the limit is left for the bands.
_BYTES_PER_ID = 12
_LONGEST_SEGMENT = 2**27
_IDS_PER_CALL = 2**22
_PREFETCH_AHEAD = 8


class _Segment(NamedTuple):
    """An inverted index of part of the corpus: term `t` is at `positions[starts[t] : starts[t + 1]]`."""

    ids: NDArray[np.int32]
    starts: NDArray[np.int64]
    positions: NDArray[np.int32]


def count(
    corpus: Corpus, settings: GloveSettings, folder: Path, progress: Progress, share: int = 0, shares: int = 1
) -> None:
    """Write the corpus's counts, or one of several equal shares of their bands, into the empty `folder`.

    They depend only on the corpus and the window.
    """
    window = settings.window
    size = min(max(int(settings.memory_mb * 2**20) // _BYTES_PER_ID, 1), _LONGEST_SEGMENT)
    starts = range(0, corpus.length, size)
    # A row has no more cells than terms up to its own, nor than its term has neighbours.
    visits = corpus.counts * 2 * window
    most_cells = np.minimum(visits, np.arange(1, len(visits) + 1))
    bands = _bands(np.maximum(most_cells / _BAND_CELLS, visits / _BAND_VISITS))
    bands = bands[len(bands) * share // shares : len(bands) * (share + 1) // shares]

    def count_band(segment: _Segment, is_last: bool, band: tuple[int, int]) -> pa.Table | None:
        path = Path(spill) / str(band[0])
        earlier = np.fromfile(path, _SUM) if path.exists() else np.empty(0, _SUM)
        sums = _add_band(segment, *band, window, earlier)
        if not is_last:
            path.write_bytes(sums.data)
            return None
        path.unlink(missing_ok=True)
        return pa.table([sums[field.name].astype(field.type.to_pandas_dtype()) for field in _SCHEMA], _SCHEMA.names)

    with (
        TemporaryDirectory(dir=folder) as spill,
        _writer(folder) as writer,
        Threads(settings.threads) as threads,
    ):
        for number, start in enumerate(starts):
            work = partial(count_band, _read_segment(corpus, start, size, window), start == starts[-1])
            for done, table in enumerate(threads.map(work, bands), 1):
                if table:
                    writer.write_table(table.cast(_SCHEMA), row_group_size=len(table))
                progress((number + done / len(bands)) / len(starts))
            del work  # Otherwise two segments are in memory while the next is read.


def count_share(corpus: Corpus, settings: GloveSettings, scratch: Path, shares: int, share: int) -> Path:
    """Count one share into a new folder under `scratch`."""
    count(corpus, settings, folder := Path(mkdtemp(dir=scratch)), lambda _: None, share, shares)
    return folder


def join(shares: Iterable[Path], folder: Path) -> None:
    """Write what `count` would have, from the folders of all the shares in order."""
    with _writer(folder) as writer:
        for cells in chain.from_iterable(map(read, shares)):
            writer.write_table(pa.table(list(cells), schema=_SCHEMA), row_group_size=len(cells[0]))


def _writer(folder: Path) -> pq.ParquetWriter:
    return pq.ParquetWriter(folder / _FILE, _SCHEMA, compression="lz4", use_dictionary=["row"])


def block_sizes(folder: Path) -> list[int]:
    """The number of cells in each block of the counts in `folder`."""
    metadata = pq.read_metadata(folder / _FILE)
    return [metadata.row_group(block).num_rows for block in range(metadata.num_row_groups)]


def read(folder: Path, blocks: Iterable[int] | None = None) -> Iterator[Cells]:
    """Yield the non-zero cells with `row >= column`, by block: those numbered, or all in row order."""
    with pq.ParquetFile(folder / _FILE) as file:
        for block in range(file.num_row_groups) if blocks is None else blocks:
            rows, columns, counts = file.read_row_group(block, use_threads=False).columns
            yield rows.to_numpy(), columns.to_numpy(), counts.to_numpy()


def _bands(shares: NDArray[np.float64]) -> list[tuple[int, int]]:
    """Cut the rows into ranges whose `shares` each add up to about one."""
    cuts = np.flatnonzero(np.diff(np.cumsum(shares).astype(np.int64))) + 1
    return list(pairwise([0, *cuts.tolist(), len(shares)]))


def _read_segment(corpus: Corpus, start: int, size: int, window: int) -> _Segment:
    ids, first, last = corpus.read(start, size, window)
    pieces = list(pairwise([*range(first, last, _IDS_PER_CALL), last]))
    starts = np.zeros(len(corpus.counts) + 1, np.int64)
    for piece in pieces:
        _count_terms(ids, *piece, starts[1:])
    np.cumsum(starts, out=starts)
    positions, free = np.empty(starts[-1], np.int32), starts.copy()
    for piece in pieces:
        _index_positions(ids, *piece, free, positions)
    return _Segment(ids, starts, positions)


@kernel
def _count_terms(ids: NDArray[np.int32], first: int, last: int, counts: NDArray[np.int64]) -> None:
    for term in ids[first:last]:
        if term != SENTENCE_END:
            counts[term] += 1


@kernel
def _index_positions(
    ids: NDArray[np.int32], first: int, last: int, free: NDArray[np.int64], positions: NDArray[np.int32]
) -> None:
    for position in range(first, last):
        term = ids[position]
        if term != SENTENCE_END:
            positions[free[term]] = position
            free[term] += 1


@kernel
def _add_band(
    segment: _Segment, first_row: int, last_row: int, window: int, earlier: NDArray[np.void]
) -> NDArray[np.void]:
    """The cells of rows `first_row:last_row`: those from `earlier` segments, with this one's counts added."""
    ids, starts, positions = segment
    most = len(earlier)
    for row in range(first_row, last_row):
        most += min(row + 1, (starts[row + 1] - starts[row]) * 2 * window)
    cells = np.empty(most, _SUM)
    weights = 1 / np.arange(window + 1)
    # One row at a time is summed densely. Columns beyond it go to a spare slot, which saves a branch.
    sums = np.zeros(last_row + 1)
    seen = np.empty(last_row + 2, np.uint32)
    taken = written = 0
    for row in range(first_row, last_row):
        spare = row + 1
        sums[spare] = 1
        distinct = 0
        while taken < len(earlier) and earlier[taken]["row"] == row:
            seen[distinct] = earlier[taken]["column"]
            sums[seen[distinct]] = earlier[taken]["count"]
            distinct, taken = distinct + 1, taken + 1
        for occurrence in range(starts[row], starts[row + 1]):
            upcoming = positions[min(occurrence + _PREFETCH_AHEAD, len(positions) - 1)]
            for near in (upcoming - window // 2, upcoming + window // 2):
                simd.prefetch(np.intp(ids.ctypes.data), near * ids.itemsize)
            position = positions[occurrence]
            for direction, n_available in ((-1, np.int64(position)), (1, len(ids) - 1 - position)):
                for distance in range(1, min(window, n_available) + 1):
                    other = ids[np.uintp(position + direction * distance)]
                    if other == SENTENCE_END:
                        break
                    column = np.uintp(min(other, spare))
                    seen[distinct] = column
                    distinct += sums[column] == 0
                    sums[column] += weights[distance]
        for column in seen[:distinct]:
            cell = cells[written]
            cell["row"], cell["column"], cell["count"] = row, column, sums[column]
            sums[column] = 0
            written += 1
        sums[spare] = 0
    return cells[:written]
