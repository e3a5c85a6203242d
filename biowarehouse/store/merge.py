"""Copy parts into larger ones, a row group at a time. Rows keep their order, and memory stays flat."""

from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from biowarehouse.errors import WarehouseError
from biowarehouse.store.changes import Change
from biowarehouse.store.parts import Part, write_part

_ROW_GROUP_BYTES = 16 << 20  # In memory.
_MOST_THREADS = 4


def merge_groups(root: Path, groups: list[list[Part]], unwanted: NDArray[np.int64], workspace: Path) -> Change:
    """Make one part of each group, without the rows of the `unwanted` records, which are sorted."""
    stopped = Event()

    def kept_rows(group: list[Part]) -> Iterator[pa.Table]:
        for part in group:
            if not part.is_whole(root):
                # A copy would have a good checksum.
                raise WarehouseError(f"Cannot merge {part.path}, which is missing or damaged. Run `check`.")
            with pq.ParquetFile(root / part.path) as file:
                for number in range(file.num_row_groups):
                    if stopped.is_set():
                        raise CancelledError
                    table = file.read_row_group(number, use_threads=False)
                    dropped = _is_unwanted(table, unwanted)
                    yield table.filter(~dropped) if dropped.any() else table

    def merge(group: list[Part]) -> Change:
        if len(group) == 1:
            with pq.ParquetFile(root / group[0].path) as file:
                if not _is_unwanted(file.read(["record"]), unwanted).any():
                    return Change()
        merged = write_part(workspace, group[0].table_name, _joined(kept_rows(group)))
        return Change(parts=merged, replaces=[part.path for part in group])

    change = Change()
    with ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS)) as pool:
        try:
            for done in pool.map(merge, groups):
                change.extend(done)
        finally:
            stopped.set()
    pa.default_memory_pool().release_unused()  # An ingest goes on after this.
    return change


def among(records: NDArray[np.int64], listed: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which of the records are in a sorted array."""
    if not len(listed):
        return np.zeros(len(records), bool)
    return listed.take(np.searchsorted(listed, records), mode="clip") == records


def _is_unwanted(table: pa.Table, unwanted: NDArray[np.int64]) -> NDArray[np.bool_]:
    return among(table["record"].to_numpy(), unwanted) if "record" in table.column_names else np.zeros(len(table), bool)


def _joined(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    size = 0
    for table in tables:
        waiting.append(table)
        size += table.nbytes
        if size >= _ROW_GROUP_BYTES:
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.concat_tables(waiting)
